/* The truth about a target's heap, by the function that allocated, under the names of the four
 * profile types. */
#ifndef PROF_TESTS_HEAP_ACCOUNT_H
#define PROF_TESTS_HEAP_ACCOUNT_H

#include "truth.h"

FRAME void account(const char *site, int64_t size_bytes, int64_t blocks, int64_t live_blocks)
{
    truth_add(site, "alloc", size_bytes * blocks);
    truth_add(site, "alloc-count", blocks);
    truth_add(site, "live", size_bytes * live_blocks);
    truth_add(site, "live-count", live_blocks);
}

INLINE void *checked(void *block)
{
    USE(block);
    CHECK(block);
    return block;
}

/* These wrap an allocation of size_bytes that will be freed, or will stay until exit. */
#define TEMPORARY(size_bytes, allocation) (account(__func__, size_bytes, 1, 0), checked(allocation))
#define LASTING(size_bytes, allocation) (account(__func__, size_bytes, 1, 1), checked(allocation))

#endif
