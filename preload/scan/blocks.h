/*
 * The recorded blocks as of one moment, in order of address, each with what a scan has found of it.
 * For the helper thread only.
 */
#ifndef PROF_SCAN_BLOCKS_H
#define PROF_SCAN_BLOCKS_H

#include "base/compiler.h"
#include "sample/live_table.h"
#include "scan/scratch.h"
#include "scan/sort.h"

enum block_mark { BLOCK_UNREACHED, BLOCK_REACHED, BLOCK_INDIRECT };

enum { BLOCK_SIZE_LOW_BITS = 32, BLOCK_FILTER_BITS = 19, BLOCK_FILTER_GRAIN_BITS = 9 };

struct block {
    uint64_t address : SORT_ADDRESS_BITS;
    uint64_t size_high : 13;
    uint64_t mark : 2;
    /* The loader keeps its pointers where they cannot all be told apart. */
    uint64_t is_loaders : 1;
    uint32_t size_low;
    /* Reached: its holder, counted from 1, or 0. Indirect: the index of the block it hangs from. */
    uint32_t link;
};

struct block_filter {
    uintptr_t start;
    size_t span_bytes;
    const uint64_t *bits;
};

/* Starts as all zeros. */
struct blocks {
    struct scratch list;
    struct scratch filter;
    uint64_t born_before_us;
    struct block_filter unreached;
    size_t last_found;
    bool failed;
};

/* Takes the blocks that were born before a time. False when there is no memory. */
bool blocks_take(struct blocks *blocks, uint64_t born_before_us);
void blocks_free(struct blocks *blocks);

static inline struct block *blocks_at(const struct blocks *blocks, size_t index)
{
    return (struct block *)blocks->list.items + index;
}

/* An empty block is given one byte, so that it can be pointed at. */
static inline struct address_range block_range(const struct block *block)
{
    uint64_t size_bytes = (uint64_t)block->size_high << BLOCK_SIZE_LOW_BITS | block->size_low;
    return (struct address_range){block->address, block->address + GREATER(size_bytes, 1)};
}

/* The index of the first block that starts above the address. */
size_t blocks_above(const struct blocks *blocks, uintptr_t address);

/* The block that holds the address, or NULL. */
struct block *blocks_find(struct blocks *blocks, uintptr_t address);

/* Makes the filter pass the unreached blocks, and returns how many there are. */
size_t blocks_filter_unreached(struct blocks *blocks);

/* False for most addresses that are in no unreached block. */
PROF_INLINE bool block_filter_passes(struct block_filter filter, uintptr_t address)
{
    size_t bit = (address >> BLOCK_FILTER_GRAIN_BITS) % (1 << BLOCK_FILTER_BITS);
    return address - filter.start < filter.span_bytes && filter.bits[bit / 64] >> bit % 64 & 1;
}

/* The block's record. False if it has been freed since. */
bool blocks_record(const struct blocks *blocks, const struct block *block,
                   struct live_block *record);

#endif
