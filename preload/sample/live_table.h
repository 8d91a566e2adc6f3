/* The sampled blocks that are still allocated, by address, kept from the start of the process.
 * Any thread adds and removes without a lock. Only a block's owner adds or frees its address, so
 * the one race is with a walk, and a record's state word settles that. */
#ifndef PROF_SAMPLE_LIVE_TABLE_H
#define PROF_SAMPLE_LIVE_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

enum {
    LIVE_EPOCH_BITS = 14,
    LIVE_FILTER_BITS = 16,
    LIVE_FILTER_SIZE = 1 << LIVE_FILTER_BITS,
    LIVE_GRANULE_BITS = 4,
    LIVE_FILTER_TAGS = 4,
    LIVE_LARGE_BYTES = 256 << 10
};

/* Added to the address of a block from the program's own pool, which may start where malloc's does.
 * Such a block lies inside another, so a scan passes it over. */
#define LIVE_POOL_MARK ((uintptr_t)1 << 62)

/* The part of a record that a walk can change. */
union live_state {
    struct {
        uint64_t size_bytes : 43;
        uint64_t level : 6;               /* Of the sampling rate; see heap_rate.h. */
        uint64_t epoch : LIVE_EPOCH_BITS; /* In which it was reported; see heap_account.h. */
        uint64_t occupied : 1;
    };
    uint64_t word;
};

struct live_origin {
    uint64_t birth_us : 50;
    /* The usable size is the size rounded up to a grain, and some grains more. */
    uint64_t grain_bits : 6;
    uint64_t spare_grains : 8;
    uint32_t stack;
    uint32_t thread;
};

struct live_block {
    uintptr_t address;
    union live_state state;
    struct live_origin origin;
};

/* `usable_bytes` is what the allocator granted, or 0 if that is unknown. */
PROF_INLINE void live_set_usable_bytes(struct live_block *block, size_t usable_bytes)
{
    if (usable_bytes <= block->state.size_bytes)
        return;
    block->origin.grain_bits = __builtin_ctzl(usable_bytes);
    block->origin.spare_grains =
        LESSER((usable_bytes - block->state.size_bytes) >> block->origin.grain_bits, UINT8_MAX);
}

PROF_INLINE size_t live_usable_bytes(const struct live_block *block)
{
    size_t grain_bytes = (size_t)1 << block->origin.grain_bits;
    return ROUND_UP((size_t)block->state.size_bytes, grain_bytes) +
           block->origin.spare_grains * grain_bytes;
}

/* An entry's high bits count the recorded blocks that hash to it. Its low bits are their tags,
 * which tell most other addresses from theirs, and go when the count is 0. */
extern PROF_HIDDEN _Atomic uint8_t live_filter[LIVE_FILTER_SIZE];

PROF_INLINE _Atomic uint8_t *live_filter_entry(uintptr_t address)
{
    return &live_filter[(address >> LIVE_GRANULE_BITS) % LIVE_FILTER_SIZE];
}

PROF_INLINE unsigned live_filter_tag(uintptr_t address)
{
    return (address >> (LIVE_GRANULE_BITS + LIVE_FILTER_BITS)) % LIVE_FILTER_TAGS;
}

/* All that free() asks about most blocks. */
PROF_INLINE bool live_table_may_hold(const void *block)
{
    unsigned entry =
        atomic_load_explicit(live_filter_entry((uintptr_t)block), memory_order_relaxed);
    return entry >> live_filter_tag((uintptr_t)block) & 1;
}

/* A table for every block has no limit, no filter and no count. */
bool live_table_init(bool for_every_block);

/* Starts loading where the address would be, so that other work can overlap the wait. */
void live_table_prefetch(uintptr_t address);

/* False when there is no room. The address must not be in the table. */
bool live_table_add(const struct live_block *block);

/* Takes the record out. False if there is none. */
bool live_table_remove(uintptr_t address, struct live_block *block);

/* Copies the record. False if there is none. */
bool live_table_find(uintptr_t address, struct live_block *block);

size_t live_table_count(void);

/* How many of those have at least LIVE_LARGE_BYTES. */
size_t live_table_large_count(void);

/* A record as a walk found it. */
struct live_visit;

typedef void live_visitor(const struct live_block *block, struct live_visit *visit, void *context);

/* Visits every block that is there throughout, and perhaps others. */
void live_table_walk(live_visitor *visitor, void *context);

/* Changes the record, or removes it if the state is all zeroes. False if it was freed first. */
bool live_visit_change(struct live_visit *visit, union live_state state);

#endif
