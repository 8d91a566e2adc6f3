/* What one search of a process's memory for pointers found.
 * All zeros is no scan. Stacks, threads and locations are the profile's indices. */
#ifndef PROF_PROFILE_SCAN_H
#define PROF_PROFILE_SCAN_H

#include "profile/timeline.h"
#include "wire/wire.h"

/* Sampled blocks that nothing leads to. */
struct lost_blocks {
    struct heap_change sum; /* Its amounts, birth, thread and stack. */
    uint32_t head_stack;    /* Of the lost block that they hang from; 0 if they are direct. */
};

/* A global variable leads to this many of a stack's live bytes. */
struct held_bytes {
    int64_t bytes;
    uint32_t stack;
    uint32_t global; /* A location. */
};

struct scan {
    ARRAY(struct lost_blocks) lost;
    ARRAY(struct held_bytes) held;
    int64_t end_us;
    int64_t duration_us;
    int64_t read_bytes;
    uint32_t running_threads; /* Those that could move pointers meanwhile. */
    uint32_t passes;
    enum wire_scan_method method;
    bool is_at_exit;
    bool is_done;
};

/* Leaves it all zeros. */
static inline void scan_clear(struct scan *scan)
{
    array_free(&scan->lost);
    array_free(&scan->held);
    *scan = (struct scan){0};
}

#endif
