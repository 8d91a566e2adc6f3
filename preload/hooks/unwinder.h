/* Sets up unwinding at start-up: libunwind, the modules, and where stacks end. */
#ifndef PROF_HOOKS_UNWINDER_H
#define PROF_HOOKS_UNWINDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/range.h"

/* allocator_address lies inside an allocator that is not libc's, or is 0. False when there is no
 * memory. Without libunwind it succeeds, with a note. */
bool unwinder_init(uintptr_t first_sp, uintptr_t allocator_address, const char *shim_path);

/* The index'th of the libraries that the program would not have loaded: the shim, and those of
 * libunwind. False past the last. */
bool unwinder_own_image(size_t index, struct address_range *range);

#endif
