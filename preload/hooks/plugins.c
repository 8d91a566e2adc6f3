/*
 * dlopen and dlmopen. A plugin that is opened with RTLD_DEEPBIND looks for malloc in libc before
 * the shim, and one in another namespace has a libc of its own. That libc is hooked before the
 * loader binds any call to it, so constructors are covered too.
 *
 * Both hooks must end in a jump: the loader takes the search path, $ORIGIN and the namespace from
 * the module that the call returns to.
 */
#include <string.h>

#include "base/notes.h"
#include "base/text.h"
#include "hooks/libc_malloc.h"
#include "hooks/lifecycle.h"
#include "hooks/next.h"
#include "sample/heap.h"

static const struct r_debug_extended *namespaces;
static __typeof__(calloc) *loaders_calloc;
static _Thread_local bool awaits_libc;

static bool hook_first_libc(const struct image *image, void *context)
{
    (void)context;
    if (!image_function(image, "gnu_get_libc_version"))
        return true;
    libc_malloc_hook(image, 0);
    return false;
}

static void hook_libc_of(const struct r_debug *space, size_t index)
{
    for (const struct link_map *link = space->r_map; link; link = link->l_next) {
        const char *slash = strrchr(link->l_name, '/');
        struct image libc;
        if (slash && text_starts_with(slash, "/libc.so.") && image_at(link->l_addr, link, &libc)) {
            libc_malloc_hook(&libc, index);
            awaits_libc = false;
        }
    }
}

/* Only the walk's lock is wanted, which keeps every namespace's modules loaded. */
static bool hook_new_libc(const struct image *image, void *context)
{
    (void)image;
    (void)context;
    size_t index = 1;
    bool is_chained = namespaces->base.r_version > 1;
    for (const struct r_debug_extended *space = is_chained ? namespaces->r_next : NULL; space;
         space = space->r_next, index++) {
        if (space->base.r_state == RT_ADD)
            hook_libc_of(&space->base, index);
    }
    return false;
}

/* The loader makes a table of versions for each module, when it has mapped them all and bound
 * none. It runs no other code of ours between those steps. */
static void *calloc_for_loader(size_t count, size_t size_bytes)
{
    if (awaits_libc)
        images_walk(hook_new_libc, NULL);
    return loaders_calloc(count, size_bytes);
}

/* The loader keeps the first calloc of the program's namespace in a variable. */
static bool watch_loader(const struct image *image, void *context)
{
    void **first_calloc = context;
    if (!*first_calloc)
        *first_calloc = image_function_address(image, "calloc");
    if (namespaces || image->info.dlpi_addr != _r_debug.r_ldbase)
        return !namespaces;
    /* The program's copy of this variable, if it has one, lacks the chain. */
    namespaces = (const struct r_debug_extended *)image_variable(image, "_r_debug").start;
    loaders_calloc = *first_calloc;
    uint64_t *variable = image_find_sealed(image, (uintptr_t)loaders_calloc);
    if (!namespaces || !variable || !image_write(image, variable, (uintptr_t)calloc_for_loader))
        notes_add(WIRE_NOTE_ALLOCATOR_UNHOOKED, "dlmopen");
    return false;
}

static PROF_NOINLINE void prepare(Lmid_t space, int flags)
{
    if (heap_mode() == WIRE_HEAP_OFF || !lifecycle_is_active())
        return;
    if (space != LM_ID_BASE) {
        images_walk(watch_loader, &(void *){NULL});
        awaits_libc = true;
    } else if (flags & RTLD_DEEPBIND) {
        images_walk(hook_first_libc, NULL);
    }
}

PROF_EXPORT void *dlopen(const char *path, int flags)
{
    prepare(LM_ID_BASE, flags);
    return NEXT(dlopen)(path, flags);
}

PROF_EXPORT void *dlmopen(Lmid_t space, const char *path, int flags)
{
    prepare(space, flags);
    return NEXT(dlmopen)(space, path, flags);
}
