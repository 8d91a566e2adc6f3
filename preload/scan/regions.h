/*
 * The memory that can hold a pointer, divided by what it is for. For the helper thread only.
 * It is a list as of one moment: any of it may be gone when it is read.
 */
#ifndef PROF_SCAN_REGIONS_H
#define PROF_SCAN_REGIONS_H

#include "scan/scratch.h"
#include "wire/wire.h"

/* Where two apply, the first counts. */
enum region_kind {
    REGION_SHIM,
    REGION_DEAD_FRAMES, /* A stack, below where its thread stopped or asked to exit. */
    REGION_STACK,
    REGION_GLOBALS,
    REGION_CODE,         /* Anonymous and executable, so pointers lie at any offset. */
    REGION_MAPPED,       /* Anonymous, and mapped by the program. */
    REGION_DEAD_STACK,   /* Kept by libc for the next thread. */
    REGION_THREAD_LOCAL, /* Its size is a guess, which may reach into the mapping below. */
    REGION_RECORDS,      /* The allocator's, with none of the program's blocks. */
    REGION_HEAP,
    REGION_FILE,
    REGION_UNCLAIMED, /* Anonymous: nearly all of it is the allocator's. */
    REGION_KINDS
};

struct region {
    struct address_range range;
    enum region_kind kind;
};

/* Set `own`, `dead_frames` and `with_protected`; the rest starts as zeros. */
struct regions {
    const struct scratch *const *own; /* The caller's memory, ended by NULL. May be NULL. */
    struct address_range dead_frames;
    bool with_protected; /* Also what the program could have written before an mprotect. */
    struct scratch list; /* Of struct region, in order of address. */
};

/* Replaces the list. */
enum wire_scan_outcome regions_list(struct regions *regions);
void regions_free(struct regions *regions);

static inline const struct region *regions_at(const struct regions *regions, size_t index)
{
    return (const struct region *)regions->list.items + index;
}

/* NULL if none holds the address. */
const struct region *regions_find(const struct regions *regions, uintptr_t address);

struct resident_memory {
    uint64_t allocator_bytes;
    uint64_t mapped_bytes;
    uint64_t shim_bytes;
};

/* False if the kernel will not say. */
bool regions_measure(struct resident_memory *memory);

/* For any thread: an allocator whose blocks are sampled, such as Python's, has mapped this much
 * more, or less, past the hooks. */
void regions_count_arenas(int64_t change_bytes);

#endif
