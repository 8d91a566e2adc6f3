/* Hooks for what jemalloc, tcmalloc and mimalloc offer besides malloc, their new and delete too.
 * They are not exported: a program that tests for `mallocx`, or a plugin with its own operator new,
 * would then behave differently. redirect.h puts them in place where an allocator has them. */
#ifndef PROF_HOOKS_OTHER_ALLOCATORS_H
#define PROF_HOOKS_OTHER_ALLOCATORS_H

#include <stddef.h>

struct allocator_hook {
    const char *name;
    void *hook;
    void *real; /* Where the hook keeps its pointer to the allocator's function. */
};

extern const struct allocator_hook other_allocator_hooks[];
extern const size_t other_allocator_hook_count;

#endif
