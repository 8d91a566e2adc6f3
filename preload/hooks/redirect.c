#include "hooks/redirect.h"

#include <string.h>

#include "base/message.h"
#include "base/notes.h"
#include "hooks/allocation.h"
#include "hooks/image.h"
#include "hooks/next.h"
#include "hooks/other_allocators.h"

#define STANDARD(name)                                                                             \
    {                                                                                              \
#name, (void *)(name), (void *)&next.name                                                  \
    }

static const struct allocator_hook standard_hooks[] = {
    STANDARD(malloc),
    STANDARD(free),
    STANDARD(calloc),
    STANDARD(realloc),
    STANDARD(memalign),
    STANDARD(aligned_alloc),
    STANDARD(valloc),
    STANDARD(posix_memalign),
    STANDARD(pvalloc),
    /* tcmalloc has these too. */
    STANDARD(mmap),
    {"mmap64", (void *)mmap, (void *)&next.mmap},
    STANDARD(munmap),
    STANDARD(mremap),
};

struct redirection {
    struct image allocator;
    bool found;
    bool ahead_of_shim;
    bool failed;
};

static size_t hook_count(void)
{
    return LENGTH_OF(standard_hooks) + other_allocator_hook_count;
}

static const struct allocator_hook *hook_at(size_t index)
{
    return index < LENGTH_OF(standard_hooks)
               ? &standard_hooks[index]
               : &other_allocator_hooks[index - LENGTH_OF(standard_hooks)];
}

static uint64_t real_of(const struct allocator_hook *hook)
{
    uint64_t real;
    memcpy(&real, hook->real, sizeof real);
    return real;
}

static bool find_allocator(const struct image *image, void *context)
{
    struct redirection *redirection = context;
    if (image_contains(image, (uintptr_t)&next)) {
        redirection->ahead_of_shim = false;
        return true;
    }
    if (!image_function(image, "malloc"))
        return true;
    if (redirection->ahead_of_shim) {
        /* A wrapper that passes its calls on to the shim hides nothing. */
        __typeof__(malloc) *allocate = image_function_address(image, "malloc");
        __typeof__(free) *release = image_function_address(image, "free");
        uint64_t calls_before = allocation_early_calls();
        void *block = allocate(1);
        if (release)
            release(block);
        if (allocation_early_calls() != calls_before)
            return true;
    }
    redirection->allocator = *image;
    redirection->found = true;
    return false;
}

/* The allocator's calls to itself must pass no hook, or a block would be counted twice. */
static void redirect_slot(const struct image *image, const Elf64_Rela *relocation, uint64_t *slot,
                          void *context)
{
    struct redirection *redirection = context;
    bool own = image->symbols == redirection->allocator.symbols;
    if (!own && !image_contains(&redirection->allocator, *slot))
        return;
    const char *name = image->names + image->symbols[ELF64_R_SYM(relocation->r_info)].st_name;
    for (size_t i = 0; i < hook_count(); i++) {
        const struct allocator_hook *hook = hook_at(i);
        if (strcmp(hook->name, name) == 0 && image_contains(&redirection->allocator, real_of(hook)))
            redirection->failed |=
                !image_write(image, slot, own ? real_of(hook) : (uintptr_t)hook->hook);
    }
}

/* The loader keeps the allocator's functions in variables, with no relocation to show where. */
static void redirect_loader(struct redirection *redirection, const struct image *loader)
{
    for (size_t i = 0; i < LENGTH_OF(standard_hooks); i++) {
        uint64_t *word = image_find_sealed(loader, real_of(&standard_hooks[i]));
        if (word)
            redirection->failed |= !image_write(loader, word, (uintptr_t)standard_hooks[i].hook);
    }
}

static bool redirect_calls(const struct image *image, void *context)
{
    struct redirection *redirection = context;
    image_walk_slots(image, redirect_slot, redirection);
    if (redirection->ahead_of_shim && image->info.dlpi_addr == _r_debug.r_ldbase)
        redirect_loader(redirection, image);
    return true;
}

/* Changing the symbols covers lazy binding, dlsym and the libraries that are loaded later. */
static void redirect_symbols(struct redirection *redirection)
{
    const struct image *allocator = &redirection->allocator;
    for (size_t i = 0; i < hook_count(); i++) {
        const struct allocator_hook *hook = hook_at(i);
        Elf64_Sym *symbol = image_function(allocator, hook->name);
        /* Behind the shim, whoever finds the allocator's malloc means to pass the hooks by. */
        if (!symbol || (i < LENGTH_OF(standard_hooks) && !redirection->ahead_of_shim))
            continue;
        uint64_t real = allocator->info.dlpi_addr + symbol->st_value;
        memcpy(hook->real, &real, sizeof real);
        redirection->failed |= !image_write(allocator, &symbol->st_value,
                                            (uintptr_t)hook->hook - allocator->info.dlpi_addr);
    }
}

bool redirect_allocator(uintptr_t *allocator_address)
{
    struct redirection redirection = {.ahead_of_shim = true};
    images_walk(find_allocator, &redirection);
    const char *path = redirection.allocator.info.dlpi_name;
    *allocator_address = 0;
    if (!redirection.found || image_function(&redirection.allocator, "gnu_get_libc_version"))
        return true;
    if (!*path) {
        message_debug("the heap cannot be seen: the program has its own malloc");
        notes_add(WIRE_NOTE_ALLOCATOR_IN_PROGRAM, NULL);
        return false;
    }
    /* Any other library that has a malloc may well call it for work of its own. */
    const char *slash = strrchr(path, '/');
    if (!redirection.ahead_of_shim && !strstr(slash ? slash : path, "alloc"))
        return true;

    message_debug("the allocator is %s", path);
    *allocator_address = (uintptr_t)redirection.allocator.symbols;
    redirect_symbols(&redirection);
    images_walk(redirect_calls, &redirection);
    if (redirection.failed)
        notes_add(WIRE_NOTE_ALLOCATOR_UNHOOKED, path);
    return true;
}
