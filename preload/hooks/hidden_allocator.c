#include "hooks/hidden_allocator.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "base/hash.h"
#include "base/message.h"
#include "base/notes.h"
#include "hooks/image.h"
#include "sample/heap.h"
#include "scan/layout.h"

/* Each of them maps at least this much when it starts. */
enum { FIRST_MAPPING_BYTES = 2 << 20, SEARCHED_BITS = 6 };

static const struct {
    const char *name;
    const char *message;
} allocators[] = {{"jemalloc", "<jemalloc>: "},
                  {"mimalloc", "mimalloc: warning: "},
                  {"tcmalloc", "Tcmalloc page size"}};

/* They all give pages back, and keep a cache for each thread. Few other modules do both, so few
 * have their text searched. */
static bool may_have_allocator(const struct image *image)
{
    return !range_holds(layout.allocator, (uintptr_t)image->symbols) &&
           image_imports(image, "madvise") && image_imports(image, "pthread_key_create");
}

static bool note_allocator(const struct image *image)
{
    struct address_range text = image_constants(image);
    for (size_t i = 0; text.start && i < LENGTH_OF(allocators); i++) {
        const char *message = allocators[i].message;
        if (memmem((const void *)text.start, text.end - text.start, message, strlen(message))) {
            message_debug("%s is linked in and not exported", allocators[i].name);
            notes_add(WIRE_NOTE_ALLOCATOR_HIDDEN, allocators[i].name);
            return true;
        }
    }
    return false;
}

static bool search_image(const struct image *image, void *context)
{
    (void)context;
    if (!may_have_allocator(image) ||
        !(image_imports(image, "sbrk") || image_imports(image, "__sbrk")) || !note_allocator(image))
        return true;
    /* Its blocks lie among libc's, where a scan from the roots would pass their pointers over. */
    heap_miss_blocks();
    return false;
}

void hidden_allocator_find(void)
{
    if (heap_mode() != WIRE_HEAP_OFF)
        images_walk(search_image, NULL);
}

void hidden_allocator_see_mapping(uintptr_t caller, size_t size_bytes, int protection, int flags)
{
    static _Atomic uintptr_t searched[1 << SEARCHED_BITS];
    struct dl_find_object object;
    if (size_bytes < FIRST_MAPPING_BYTES || protection != (PROT_READ | PROT_WRITE) ||
        (flags & (MAP_FIXED | MAP_SHARED | MAP_STACK)) || heap_mode() == WIRE_HEAP_OFF ||
        notes_detail(WIRE_NOTE_ALLOCATOR_HIDDEN) || _dl_find_object((void *)caller, &object) != 0)
        return;
    uintptr_t key = (uintptr_t)object.dlfo_eh_frame;
    struct image image;
    if (atomic_exchange(&searched[hash_index(key, SEARCHED_BITS)], key) != key &&
        image_at((uintptr_t)object.dlfo_map_start, object.dlfo_link_map, &image) &&
        may_have_allocator(&image))
        note_allocator(&image);
}
