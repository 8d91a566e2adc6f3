/*
 * What start-up learns of the process's memory, and what allocators keep in theirs.
 * An allocator's own records point at blocks that the program has lost.
 */
#ifndef PROF_SCAN_LAYOUT_H
#define PROF_SCAN_LAYOUT_H

#include "base/compiler.h"
#include "base/range.h"

/* Filled in at start-up, and then only read. */
struct layout {
    struct address_range libc;
    struct address_range allocator;   /* Empty when libc's is used. */
    struct address_range environment; /* The shim's copy of the list, which setenv writes to. */
    size_t thread_local_bytes;        /* Below each thread pointer. */
};

extern PROF_HIDDEN struct layout layout;

static inline bool layout_has_libc_allocator(void)
{
    return !layout.allocator.end;
}

/* Heaps start at multiples of this. */
size_t layout_heap_alignment(void);

/* The size of what starts at such an address, or 0 if it is something else: one of glibc's heaps
 * for threads, or with another allocator a block of jemalloc's records. */
size_t layout_heap_bytes(uintptr_t start);

/* Whether a pointer into a block is really glibc's, to the next chunk. That chunk's header starts
 * in the last word of the block before it. */
bool layout_is_chunk_link(uintptr_t pointer, uintptr_t found_at, struct address_range block);

/* The usable size of the glibc block with this word before it, or 0 if that is no header. */
size_t layout_chunk_bytes(uint64_t header);

/* The size of the mapping that glibc made for one large block, or 0 if none starts at this page. */
size_t layout_mapped_chunk_bytes(uintptr_t page);

#endif
