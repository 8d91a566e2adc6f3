/* Sets up unwinding at start-up: libunwind, the modules, and where stacks end. */
#ifndef PROF_HOOKS_UNWINDER_H
#define PROF_HOOKS_UNWINDER_H

#include <stdbool.h>
#include <stdint.h>

/* allocator_address lies inside an allocator that is not libc's, or is 0. False when there is no
 * memory. Without libunwind it succeeds, with a note. */
bool unwinder_init(uintptr_t first_sp, uintptr_t allocator_address, const char *shim_path);

#endif
