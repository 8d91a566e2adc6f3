/*
 * Notices jemalloc, tcmalloc or mimalloc where it is linked into a module that does not export it.
 * No hook can get in front of such an allocator, so it is noted as a heap that is not seen.
 * A stripped module still has the allocator's imports and the text of its messages.
 */
#ifndef PROF_HOOKS_HIDDEN_ALLOCATOR_H
#define PROF_HOOKS_HIDDEN_ALLOCATOR_H

#include <stddef.h>
#include <stdint.h>

/* For start-up, once the modules are noted: finds one that takes its memory with sbrk. */
void hidden_allocator_find(void);

/* For the hook on mmap: finds one by the anonymous memory that it asks for. */
void hidden_allocator_see_mapping(uintptr_t caller, size_t size_bytes, int protection, int flags);

#endif
