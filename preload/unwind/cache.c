#include "unwind/cache.h"

#include "base/arena.h"
#include "unwind/frame.h"

/* From 32 KiB, which a brief process touches cheaply, to 2 MiB. */
enum { FIRST_INDEX_BITS = 9, GROWTH_BITS = 2, SIZES = 4 };

static struct cache tables[SIZES];
static _Atomic unsigned current;
static _Atomic size_t call_sites_stored;

static bool make_table(unsigned size)
{
    tables[size].index_bits = FIRST_INDEX_BITS + size * GROWTH_BITS;
    tables[size].sets = arena_allocate(sizeof(struct cache_set) << tables[size].index_bits);
    return tables[size].sets != NULL;
}

bool cache_init(void)
{
    return make_table(0);
}

struct cache cache_current(void)
{
    return tables[atomic_load_explicit(&current, memory_order_acquire)];
}

size_t cache_call_sites_stored(void)
{
    return call_sites_stored;
}

static struct rule rule_of(struct cache_entry *entry)
{
    struct rule rule;
    uint64_t packed = atomic_load(&entry->rule);
    memcpy(&rule, &packed, sizeof rule);
    return rule;
}

/* Call sites recur and are limited in number. The places where samples land are neither, so they
 * never push a call site out. */
static struct cache_entry *choose_entry(struct cache table, uint64_t frame, struct rule rule)
{
    struct cache_entry *ways = table.sets[hash_index(frame_address(frame), table.index_bits)].ways;
    struct cache_entry *empty = NULL;
    struct cache_entry *least_needed = NULL;
    for (int way = 0; way < CACHE_WAYS; way++) {
        uint64_t held = atomic_load(&ways[way].frame);
        if (frame_address(held) == frame_address(frame))
            return &ways[way];
        if (!held)
            empty = empty ? empty : &ways[way];
        else if (rule_of(&ways[way]).flags & RULE_INTERRUPTED)
            least_needed = &ways[way];
    }
    if (empty)
        return empty;
    if (least_needed || (rule.flags & RULE_INTERRUPTED))
        return least_needed;
    return &ways[call_sites_stored % CACHE_WAYS];
}

static void store(struct cache table, uint64_t frame, struct rule rule)
{
    struct cache_entry *entry = choose_entry(table, frame, rule);
    if (!entry)
        return;
    uint64_t packed;
    memcpy(&packed, &rule, sizeof packed);
    atomic_store_explicit(&entry->frame, 0, memory_order_release);
    atomic_store_explicit(&entry->rule, packed, memory_order_release);
    atomic_store_explicit(&entry->frame, frame, memory_order_release);
}

static void grow(void)
{
    unsigned size = atomic_load(&current);
    if (size + 1 == SIZES || !make_table(size + 1))
        return;
    for (size_t set = 0; set < (size_t)1 << tables[size].index_bits; set++) {
        for (int way = 0; way < CACHE_WAYS; way++) {
            struct cache_entry *entry = &tables[size].sets[set].ways[way];
            if (atomic_load(&entry->frame))
                store(tables[size + 1], atomic_load(&entry->frame), rule_of(entry));
        }
    }
    atomic_store(&current, size + 1);
}

void cache_store(uint64_t frame, struct rule rule)
{
    /* Growing at a quarter full keeps sets from overflowing. */
    size_t set_count = (size_t)1 << cache_current().index_bits;
    if (!(rule.flags & RULE_INTERRUPTED) && ++call_sites_stored > set_count)
        grow();
    store(cache_current(), frame, rule);
}

void cache_forget_modules(bool (*picks)(uint32_t module_id))
{
    struct cache table = cache_current();
    for (size_t set = 0; set < (size_t)1 << table.index_bits; set++) {
        for (int way = 0; way < CACHE_WAYS; way++) {
            _Atomic uint64_t *frame = &table.sets[set].ways[way].frame;
            if (picks(frame_module_id(atomic_load(frame))))
                atomic_store(frame, 0);
        }
    }
}
