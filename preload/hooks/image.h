/* The dynamic symbols and relocations of the loaded modules.
 * A walk takes the loader's lock, so it is for start-up and for the hooks on loading only. */
#ifndef PROF_HOOKS_IMAGE_H
#define PROF_HOOKS_IMAGE_H

#include <link.h>
#include <stdbool.h>

#include "base/range.h"

struct image {
    struct dl_phdr_info info;
    Elf64_Sym *symbols;
    const char *names;
    const uint32_t *gnu_hash;
    const uint32_t *old_hash;
    struct address_range relocations[2]; /* Of data, and of calls. */
    struct address_range relro;
};

/* Returns false to end the walk. */
typedef bool image_visitor(const struct image *image, void *context);

/* Visits in the order in which the loader looks for symbols. */
void images_walk(image_visitor *visit, void *context);

/* The module whose first page is at `start`, in any namespace. It takes no lock, so the caller must
 * know that the module stays loaded. False if its headers are not in that page. */
bool image_at(uintptr_t start, const struct link_map *link, struct image *image);

/* NULL unless this image defines the function. */
Elf64_Sym *image_function(const struct image *image, const char *name);

/* Its address, or NULL. */
void *image_function_address(const struct image *image, const char *name);

/* Empty unless this image defines the variable. */
struct address_range image_variable(const struct image *image, const char *name);

bool image_imports(const struct image *image, const char *name);
bool image_contains(const struct image *image, uintptr_t address);

/* Where its string literals are, among other things. May be empty. */
struct address_range image_constants(const struct image *image);

/* Where its writable variables are, but for those that start as zeros. May be empty. */
struct address_range image_variables(const struct image *image);

/* The first word with this value in what the loader made read-only after relocating, or NULL. */
uint64_t *image_find_sealed(const struct image *image, uint64_t value);

/* Visits each word of the image in which the loader has put, or will put, a symbol's address. */
typedef void slot_visitor(const struct image *image, const Elf64_Rela *relocation, uint64_t *slot,
                          void *context);
void image_walk_slots(const struct image *image, slot_visitor *visit, void *context);

/* Writes a word of the image, though its page be read-only. False if the kernel refuses. */
bool image_write(const struct image *image, uint64_t *word, uint64_t value);

#endif
