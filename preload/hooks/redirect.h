/* Finds which allocator the program uses, and gets the hooks in front of it.
 * Exporting `malloc` is enough for libc's. Another has entry points of its own, and may have been
 * preloaded ahead of the shim; so its symbols, and the calls already bound to them, are pointed at
 * the hooks. For start-up only. */
#ifndef PROF_HOOKS_REDIRECT_H
#define PROF_HOOKS_REDIRECT_H

#include <stdbool.h>
#include <stdint.h>

/* False, with a note, if the heap cannot be seen. Sets *allocator_address to an address inside an
 * allocator that is not libc's, or to 0. */
bool redirect_allocator(uintptr_t *allocator_address);

#endif
