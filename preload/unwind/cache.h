/* The rules derived so far, by address.
 * Any thread reads it without a lock. Only the holder of the unwind lock writes. */
#ifndef PROF_UNWIND_CACHE_H
#define PROF_UNWIND_CACHE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "base/compiler.h"
#include "base/hash.h"
#include "unwind/frame.h"
#include "unwind/rule.h"

enum { CACHE_WAYS = 4 };

struct cache_entry {
    _Atomic uint64_t frame;
    _Atomic uint64_t rule;
};

struct cache_set {
    struct cache_entry ways[CACHE_WAYS];
};

/* A table that has been outgrown stays readable. */
struct cache {
    struct cache_set *sets;
    unsigned index_bits;
};

bool cache_init(void);
struct cache cache_current(void);

/* Only ever rises. Each of them was slow to derive. */
size_t cache_call_sites_stored(void);

/* Replaces any rule for the same address. */
void cache_store(uint64_t frame, struct rule rule);

/* Forgets the rules of each module whose id the function picks. */
void cache_forget_modules(bool (*picks)(uint32_t module_id));

/* Returns the frame at this address and fills in its rule, or returns 0. */
PROF_INLINE uint64_t cache_find(struct cache cache, uintptr_t address, struct rule *rule)
{
    struct cache_entry *ways = cache.sets[hash_index(address, cache.index_bits)].ways;
    for (int way = 0; way < CACHE_WAYS; way++) {
        uint64_t frame = atomic_load_explicit(&ways[way].frame, memory_order_acquire);
        if (frame_address(frame) != address)
            continue;
        uint64_t packed = atomic_load_explicit(&ways[way].rule, memory_order_acquire);
        memcpy(rule, &packed, sizeof *rule);
        /* The entry may have been replaced between the two loads. */
        return atomic_load_explicit(&ways[way].frame, memory_order_relaxed) == frame ? frame : 0;
    }
    return 0;
}

#endif
