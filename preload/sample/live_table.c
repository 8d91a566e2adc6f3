/* A hash trie. The root has a bucket for each 256 bytes of heap, so neighbouring blocks have
 * neighbouring records, and a full bucket spills into four children. It grows with no rehashing. */
#include "sample/live_table.h"

#include <emmintrin.h>
#include <string.h>

#include "base/arena.h"
#include "base/hash.h"

enum {
    BUCKET_SLOTS = 7,
    CHILD_BITS = 2,
    CHILDREN = 1 << CHILD_BITS,
    MAX_DEPTH = 16,
    BUCKET_SPAN_BITS = 8,
    REGION_BITS = 26,
    GROUP_BITS = 4, /* A page of roots. */
    SAMPLED_ROOT_BITS = 11,
    EVERY_BLOCK_ROOT_BITS = 19,
    SAMPLED_MAX_FAMILIES = 16384
};

struct slot {
    _Atomic uint64_t state;
    struct live_origin origin;
};

/* A slot is claimed by its address and published by its state. Whoever clears the state frees it.
 */
struct bucket {
    _Alignas(CACHE_LINE_BYTES) _Atomic uintptr_t addresses[BUCKET_SLOTS];
    struct bucket *_Atomic children;
    struct slot slots[BUCKET_SLOTS];
};

struct live_visit {
    struct bucket *bucket;
    int slot;
    uint64_t state;
};

_Atomic uint8_t live_filter[LIVE_FILTER_SIZE];

static struct bucket *roots;
static _Atomic bool *used_groups; /* Spares a walk the pages that were never touched. */
static unsigned root_bits;
static bool every_block;
static _Atomic size_t families;
static _Alignas(CACHE_LINE_BYTES) _Atomic size_t count;
static _Atomic size_t large_count;

bool live_table_init(bool for_every_block)
{
    every_block = for_every_block;
    root_bits = every_block ? EVERY_BLOCK_ROOT_BITS : SAMPLED_ROOT_BITS;
    used_groups = arena_allocate(sizeof *used_groups << (root_bits - GROUP_BITS));
    roots = used_groups ? arena_allocate(sizeof *roots << root_bits) : NULL;
    if (roots && every_block)
        memset((void *)live_filter, UINT8_MAX, sizeof live_filter);
    return roots != NULL;
}

/* A count that reaches the top stays there: it no longer knows its blocks. */
static uint8_t entry_after(unsigned entry, uintptr_t address, int change)
{
    enum { ONE_BLOCK = 1 << LIVE_FILTER_TAGS, TOP = UINT8_MAX - ONE_BLOCK + 1 };
    if (entry < TOP)
        entry += (unsigned)(change * ONE_BLOCK);
    return entry < ONE_BLOCK ? 0 : (uint8_t)(entry | 1U << live_filter_tag(address));
}

static void count_block(uintptr_t address, union live_state state, int change)
{
    if (every_block)
        return;
    _Atomic uint8_t *entry = live_filter_entry(address);
    uint8_t seen = atomic_load_explicit(entry, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(entry, &seen, entry_after(seen, address, change)))
        continue;
    atomic_fetch_add(&count, (size_t)change);
    if (state.size_bytes >= LIVE_LARGE_BYTES)
        atomic_fetch_add(&large_count, (size_t)change);
}

size_t live_table_large_count(void)
{
    return atomic_load_explicit(&large_count, memory_order_relaxed);
}

size_t live_table_count(void)
{
    return atomic_load_explicit(&count, memory_order_relaxed);
}

static struct bucket *root_of(uintptr_t address)
{
    uintptr_t index = (address >> BUCKET_SPAN_BITS) + hash_index(address >> REGION_BITS, root_bits);
    return &roots[index & (((uintptr_t)1 << root_bits) - 1)];
}

/* The line that holds a slot would otherwise be asked for only after that of its address came. */
static void prefetch(const struct bucket *bucket)
{
    for (size_t offset = 0; offset < sizeof *bucket; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)bucket + offset);
}

void live_table_prefetch(uintptr_t address)
{
    prefetch(root_of(address));
}

static struct bucket *child_of(struct bucket *children, uintptr_t address, unsigned depth)
{
    return children ? &children[hash_index(address, CHILD_BITS * (depth + 1)) % CHILDREN] : NULL;
}

/* A bit for each slot that holds the address. A loop that stopped at the first would be
 * mispredicted every time. The caller checks a slot again before it relies on it. */
PROF_INLINE unsigned slots_holding(const struct bucket *bucket, uintptr_t address)
{
    const __m128i *pairs = (const __m128i *)(const void *)bucket;
    __m128i wanted = _mm_set1_epi64x((long long)address);
    __m128i first =
        _mm_packs_epi32(_mm_cmpeq_epi32(pairs[0], wanted), _mm_cmpeq_epi32(pairs[1], wanted));
    __m128i second =
        _mm_packs_epi32(_mm_cmpeq_epi32(pairs[2], wanted), _mm_cmpeq_epi32(pairs[3], wanted));
    __m128i both_halves = _mm_cmpeq_epi16(_mm_packs_epi16(first, second), _mm_set1_epi16(-1));
    unsigned slots = (unsigned)_mm_movemask_epi8(_mm_packs_epi16(both_halves, both_halves));
    return slots & ((1U << BUCKET_SLOTS) - 1);
}

static struct bucket *ensure_children(struct bucket *bucket)
{
    struct bucket *none = NULL;
    if (!atomic_load(&bucket->children) &&
        (every_block || atomic_fetch_add(&families, 1) < SAMPLED_MAX_FAMILIES))
        atomic_compare_exchange_strong(&bucket->children, &none,
                                       arena_allocate(CHILDREN * sizeof *bucket));
    return atomic_load(&bucket->children);
}

bool live_table_add(const struct live_block *block)
{
    struct bucket *bucket = root_of(block->address);
    _Atomic bool *used = &used_groups[(size_t)(bucket - roots) >> GROUP_BITS];
    if (!atomic_load_explicit(used, memory_order_relaxed))
        atomic_store(used, true);
    for (unsigned depth = 0; bucket && depth < MAX_DEPTH; depth++) {
        for (unsigned slots = slots_holding(bucket, 0); slots; slots &= slots - 1) {
            int slot = __builtin_ctz(slots);
            uintptr_t vacant = 0;
            if (!atomic_compare_exchange_strong(&bucket->addresses[slot], &vacant, block->address))
                continue;
            count_block(block->address, block->state, 1);
            bucket->slots[slot].origin = block->origin;
            atomic_store_explicit(&bucket->slots[slot].state, block->state.word,
                                  memory_order_release);
            return true;
        }
        bucket = child_of(ensure_children(bucket), block->address, depth);
    }
    return false;
}

static void vacate(struct bucket *bucket, int slot, uintptr_t address, uint64_t state)
{
    atomic_store_explicit(&bucket->addresses[slot], 0, memory_order_release);
    count_block(address, (union live_state){.word = state}, -1);
}

/* A walk may be dropping this record, after which the slot can go to another block. */
static bool take(struct bucket *bucket, int slot, uintptr_t address, struct live_block *block)
{
    uint64_t state = atomic_load(&bucket->slots[slot].state);
    do {
        if (!state || atomic_load(&bucket->addresses[slot]) != address)
            return false;
    } while (!atomic_compare_exchange_weak(&bucket->slots[slot].state, &state, 0));
    *block = (struct live_block){address, {.word = state}, bucket->slots[slot].origin};
    vacate(bucket, slot, address, state);
    return true;
}

bool live_table_remove(uintptr_t address, struct live_block *block)
{
    struct bucket *bucket = root_of(address);
    for (unsigned depth = 0; bucket; depth++) {
        if (every_block)
            prefetch(bucket);
        for (unsigned slots = slots_holding(bucket, address); slots; slots &= slots - 1) {
            if (take(bucket, __builtin_ctz(slots), address, block))
                return true;
        }
        bucket =
            child_of(atomic_load_explicit(&bucket->children, memory_order_acquire), address, depth);
    }
    return false;
}

/* False if the slot is empty, or changed hands while it was read. */
static bool read_slot(struct bucket *bucket, int slot, struct live_block *block)
{
    uintptr_t address = atomic_load(&bucket->addresses[slot]);
    if (!address)
        return false;
    *block = (struct live_block){address, {.word = atomic_load(&bucket->slots[slot].state)}, {0}};
    block->origin = bucket->slots[slot].origin;
    atomic_thread_fence(memory_order_acquire);
    return block->state.word && atomic_load(&bucket->addresses[slot]) == address;
}

bool live_table_find(uintptr_t address, struct live_block *block)
{
    struct bucket *bucket = root_of(address);
    for (unsigned depth = 0; bucket; depth++) {
        for (int slot = 0; slot < BUCKET_SLOTS; slot++) {
            if (atomic_load(&bucket->addresses[slot]) == address && read_slot(bucket, slot, block))
                return block->address == address;
        }
        bucket = child_of(atomic_load(&bucket->children), address, depth);
    }
    return false;
}

static void walk_bucket(struct bucket *bucket, live_visitor *visitor, void *context)
{
    for (int slot = 0; slot < BUCKET_SLOTS; slot++) {
        struct live_block block;
        if (read_slot(bucket, slot, &block))
            visitor(&block, &(struct live_visit){bucket, slot, block.state.word}, context);
    }
    struct bucket *children = atomic_load(&bucket->children);
    for (int child = 0; children && child < CHILDREN; child++)
        walk_bucket(&children[child], visitor, context);
}

void live_table_walk(live_visitor *visitor, void *context)
{
    for (size_t root = 0; roots && root < (size_t)1 << root_bits; root++) {
        if (atomic_load_explicit(&used_groups[root >> GROUP_BITS], memory_order_relaxed))
            walk_bucket(&roots[root], visitor, context);
    }
}

bool live_visit_change(struct live_visit *visit, union live_state state)
{
    if (!atomic_compare_exchange_strong(&visit->bucket->slots[visit->slot].state, &visit->state,
                                        state.word))
        return false;
    if (!state.word)
        vacate(visit->bucket, visit->slot, atomic_load(&visit->bucket->addresses[visit->slot]),
               visit->state);
    return true;
}
