/* The shim's memory, taken straight from the kernel and zeroed.
 * Any thread may call these, even in a signal handler. Nothing is unmapped while the process
 * lives, so a stale pointer into it can be wrong but cannot fault. NULL means no memory. */
#ifndef PROF_BASE_ARENA_H
#define PROF_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

#include "base/range.h"

/* Aligned to a cache line, or to a page when size_bytes is whole pages. */
void *arena_allocate(size_t size_bytes);

/* A copy of a string. */
char *arena_copy_text(const char *text);

/* Room for a stack, with a page below it that is a guard where that is cheap.
 * Returns its lowest usable address. */
void *arena_allocate_stack(size_t size_bytes);

/* Zeroes whole pages, and gives them back to the kernel until they are next touched. */
void arena_clear(void *pages, size_t size_bytes);

/* The index'th region that the arena has mapped. False past the last. */
bool arena_region(size_t index, struct address_range *region);

#endif
