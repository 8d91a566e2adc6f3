/* Hooks for whoever finds malloc in a libc itself, and not in the shim. Each namespace has a set of
 * its own, which calls that namespace's libc, so a plugin keeps the allocator that it would have.
 */
#ifndef PROF_HOOKS_LIBC_MALLOC_H
#define PROF_HOOKS_LIBC_MALLOC_H

#include "hooks/image.h"

/* Points the libc's symbols at the hooks, unless that is done. Calls that are bound already stay as
 * they are. Namespace 0 is the program's. For a visitor of images_walk(), whose lock it needs. */
void libc_malloc_hook(const struct image *libc, size_t namespace_index);

/* Whether the hooks pass calls to this function, whose blocks then have glibc's headers. */
bool libc_malloc_calls(const void *function);

#endif
