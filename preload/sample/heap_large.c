#include "sample/heap_large.h"

#include "base/clock.h"
#include "base/hash.h"
#include "sample/live_table.h"

/* A record costs as much as thirty of the allocator's calls, so a loop must not get one each time
 * round. All sites together get at most 6,400 a second. */
enum {
    SITE_BITS = 6,
    SITE_BURST_BLOCKS = 1024,
    SITE_US_PER_BLOCK = 10 * US_PER_MS,
    HIGH_LASTS_US = US_PER_SECOND
};

/* Threads race on these. A lost update records a block more or less, and biases nothing. */
static _Atomic uint64_t paid_off_us[1 << SITE_BITS];
static _Atomic size_t high_count;
static _Atomic uint64_t high_until_us;

/* Blocks that are kept are limited by memory, and need no budget. */
static bool sets_new_high(uint64_t now_us)
{
    size_t count = live_table_large_count();
    if (now_us >= high_until_us)
        high_until_us = now_us + HIGH_LASTS_US;
    else if (count < high_count)
        return false;
    high_count = count + 1;
    return true;
}

/* Depth tells most callers of one wrapper apart, with no walk. */
static bool site_can_pay(const struct thread *thread, const struct call_site *site, uint64_t now_us)
{
    uint64_t key = hash_mix(site->return_address, thread->stack.end - site->sp);
    _Atomic uint64_t *site_us = &paid_off_us[hash_index(key, SITE_BITS)];
    uint64_t until_us = *site_us;
    if (until_us >= now_us + (uint64_t)SITE_BURST_BLOCKS * SITE_US_PER_BLOCK)
        return false;
    *site_us = GREATER(until_us, now_us) + SITE_US_PER_BLOCK;
    return true;
}

bool heap_large_is_certain(const struct thread *thread, const struct call_site *site,
                           uint64_t now_us)
{
    return sets_new_high(now_us) || site_can_pay(thread, site, now_us);
}
