#include "sample/mappings.h"

#include <string.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/drops.h"
#include "base/ring.h"
#include "base/sys.h"
#include "sample/heap_account.h"
#include "sample/thread.h"

/* The kernel's usual limit on mappings. Those that touch count as one there, and apart here. */
enum { MAX_MAPPINGS = 65536, QUEUE_BYTES = 64 << 10, HELPER_PATIENCE_US = 100 * US_PER_MS };

struct entry {
    struct address_range range;
    struct live_origin origin;
    uint16_t epoch;
    bool is_reserved;
};

static struct ring queue;
static _Atomic uint64_t queued_count;
static _Atomic bool taken;

/* Whoever has taken the table owns these. Entries go from high addresses to low, as the kernel
 * hands them out, so that a new one mostly goes at the end. */
static struct entry *entries;
static size_t count;
static struct ledger ledger;

bool mappings_init(void)
{
    entries = arena_allocate(MAX_MAPPINGS * sizeof *entries);
    return entries && ring_init(&queue, QUEUE_BYTES);
}

struct ledger *mappings_ledger(void)
{
    return &ledger;
}

static void account(enum wire_heap_change change, const struct entry *entry)
{
    if (entry->is_reserved)
        return;
    struct ledger_key key = heap_account_key(change, WIRE_POOL_MAPPED, entry->origin,
                                             (union live_state){.epoch = entry->epoch});
    heap_account_enter(&ledger, key,
                       weight_of_certain_block(entry->range.end - entry->range.start));
}

/* The first entry that starts below the address. */
static size_t first_below(uintptr_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (entries[middle].range.start >= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(struct entry entry, enum wire_heap_change change)
{
    if (entry.range.start >= entry.range.end)
        return;
    if (count == MAX_MAPPINGS) {
        drops_add(WIRE_DROP_MAPPINGS, 1);
        return;
    }
    size_t index = first_below(entry.range.start);
    memmove(entries + index + 1, entries + index, (count++ - index) * sizeof entry);
    entries[index] = entry;
    account(change, &entry);
}

/* Returns the kind of change that would put such a range back. */
static enum mapping_change_kind cut_out(struct address_range range)
{
    size_t first = first_below(range.end);
    size_t end = first;
    for (; end < count && entries[end].range.end > range.start; end++)
        account(WIRE_HEAP_FREED, &entries[end]);
    if (end == first)
        return MAPPING_REMOVED;

    struct entry above = entries[first];
    struct entry below = entries[end - 1];
    memmove(entries + first, entries + end, (count - end) * sizeof *entries);
    count -= end - first;
    above.range.start = range.end;
    below.range.end = range.start;
    insert(above, WIRE_HEAP_PRESENT);
    insert(below, WIRE_HEAP_PRESENT);
    return below.is_reserved ? MAPPING_RESERVED : MAPPING_ADDED;
}

static void apply(const struct mapping_change *change)
{
    enum mapping_change_kind was = cut_out(change->range);
    enum mapping_change_kind kind = change->kind;
    if (kind == MAPPING_LEAVING)
        change->mover->moving_mapping = was;
    if (kind == MAPPING_ARRIVED)
        kind = change->mover->moving_mapping;
    if (kind == MAPPING_ADDED || kind == MAPPING_RESERVED)
        insert((struct entry){change->range, change->origin, heap_account_epoch(),
                              kind == MAPPING_RESERVED},
               WIRE_HEAP_ALLOCATED);
}

static void apply_queue(void)
{
    for (const struct mapping_change *change; (change = ring_peek(&queue)); ring_pop(&queue))
        apply(change);
}

/* A change that was queued after the last look, by a thread that found the table taken, is ours. */
static void apply_queue_and_release(void)
{
    uint64_t seen_count;
    do {
        seen_count = atomic_load(&queued_count);
        apply_queue();
        atomic_store(&taken, false);
    } while (atomic_load(&queued_count) != seen_count && !atomic_exchange(&taken, true));
}

void mappings_change(const struct mapping_change *change)
{
    struct mapping_change *room = ring_reserve(&queue, sizeof *room);
    if (!room) {
        drops_add(WIRE_DROP_MAPPINGS, 1);
        return;
    }
    *room = *change;
    ring_commit(room);
    atomic_fetch_add(&queued_count, 1);
    if (!atomic_exchange(&taken, true))
        apply_queue_and_release();
}

static bool take_for_helper(void)
{
    uint64_t deadline_us = clock_now_us() + HELPER_PATIENCE_US;
    while (entries && clock_now_us() < deadline_us) {
        if (!atomic_exchange(&taken, true))
            return true;
        sys(SYS_sched_yield);
    }
    return false;
}

void mappings_snapshot(void)
{
    if (!take_for_helper())
        return;
    for (size_t i = 0; i < count; i++) {
        if (entries[i].epoch == heap_account_epoch())
            continue;
        entries[i].epoch = heap_account_epoch();
        account(WIRE_HEAP_PRESENT, &entries[i]);
    }
    apply_queue_and_release();
}

void mappings_walk(mappings_visitor *visit, void *context)
{
    if (!take_for_helper())
        return;
    for (size_t i = 0; i < count; i++)
        visit(entries[i].range, context);
    apply_queue_and_release();
}

bool mappings_walk_stacks(void (*visit)(uint32_t stack))
{
    if (!take_for_helper())
        return !entries;
    apply_queue();
    for (size_t i = 0; i < count; i++)
        visit(entries[i].origin.stack);
    apply_queue_and_release();
    return true;
}

void mappings_after_fork(void)
{
    if (!entries)
        return;
    /* A thread that is not in the child may have left the table half changed. */
    if (atomic_exchange(&taken, true))
        count = 0;
    else
        apply_queue_and_release();
    atomic_store(&taken, false);
    ring_reset(&queue);
    ledger_reset(&ledger);
}
