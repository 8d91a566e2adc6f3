#include "sample/label_clock.h"

#include <string.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/drops.h"
#include "base/hash.h"

static const unsigned capacity_bits[LABEL_CLOCK_TABLES] = {4, 7, 10, 12, 12};

/* Every request has a trace of its own, and tags can have thousands of values. So only so many of
 * each in the process have times of their own. The others share that of their spans by samples. */
struct budget {
    uint64_t price_us;
    uint64_t burst;
    _Atomic uint64_t paid_until_us;
};

enum { TRACES_PER_SECOND = 100, TRACE_BURST = 1000, TAGGED_PER_SECOND = 20, TAGGED_BURST = 2000 };

static struct budget traces = {.price_us = US_PER_SECOND / TRACES_PER_SECOND, .burst = TRACE_BURST};
static struct budget tagged = {.price_us = US_PER_SECOND / TAGGED_PER_SECOND,
                               .burst = TAGGED_BURST};

_Atomic uint64_t label_clock_epoch_ns;

static _Atomic uint32_t last_trace_serial;

void label_clock_set_read(bool is_read)
{
    if (is_read != (atomic_load(&label_clock_epoch_ns) != 0))
        atomic_store(&label_clock_epoch_ns, is_read ? clock_now_ns() : 0);
}

void label_clock_reset(struct label_clock *clock)
{
    atomic_store(&clock->epoch_ns, 0);
    clock->is_changing = false;
    clock->is_paused = false;
}

static bool spend(struct budget *budget)
{
    uint64_t now_us = clock_coarse_us();
    uint64_t paid_us = atomic_load_explicit(&budget->paid_until_us, memory_order_relaxed);
    if (paid_us > now_us + budget->burst * budget->price_us)
        return false;
    atomic_store(&budget->paid_until_us, GREATER(paid_us, now_us) + budget->price_us);
    return true;
}

static uint32_t take_trace_serial(const struct labels *labels)
{
    return *labels->ids.trace && spend(&traces) ? atomic_fetch_add(&last_trace_serial, 1) + 1 : 0;
}

static uint32_t capacity_of(const struct label_table *table)
{
    return 1U << table->capacity_bits;
}

/* There are twice as many slots as times, so a search ends. */
static size_t slot_count_of(const struct label_table *table)
{
    return (size_t)2 * capacity_of(table);
}

static bool allocate(struct label_table *table, unsigned bits)
{
    table->capacity_bits = bits;
    size_t each_bytes = sizeof *table->times + sizeof *table->labels;
    table->times = arena_allocate(capacity_of(table) * each_bytes +
                                  slot_count_of(table) * sizeof *table->slots);
    if (!table->times)
        return false;
    table->labels = (struct labels *)(table->times + capacity_of(table));
    table->slots = (uint16_t *)(table->labels + capacity_of(table));
    return true;
}

static bool activate(struct label_clock *clock, size_t index)
{
    struct label_table *table = &clock->tables[index];
    if (atomic_load(&table->state) != LABEL_TABLE_FREE ||
        (!table->times && !allocate(table, capacity_bits[index])))
        return false;
    memset(table->slots, 0, slot_count_of(table) * sizeof *table->slots);
    atomic_store(&table->count, 0);
    atomic_store(&table->state, LABEL_TABLE_ACTIVE);
    if (clock->active)
        atomic_store(&clock->active->state, LABEL_TABLE_FULL);
    clock->active = table;
    return true;
}

static bool activate_next(struct label_clock *clock)
{
    size_t next = (size_t)(clock->active - clock->tables) + 1;
    return activate(clock, next < LABEL_CLOCK_TABLES ? next : LABEL_CLOCK_TABLES - 2);
}

PROF_INLINE uint64_t hash_ids(uint64_t hash, const uint16_t *ids, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        hash = hash_mix(hash, ids[i]);
    return hash;
}

PROF_INLINE uint64_t hash_spans(const struct labels *labels)
{
    return hash_ids(HASH_MULTIPLIER, labels->spans, LESSER(labels->span_depth, LABELS_MAX_SPANS));
}

PROF_INLINE uint16_t *slot_of(const struct label_table *table, uint64_t hash)
{
    for (uint64_t index = hash;; index++) {
        uint16_t *slot = &table->slots[index & (slot_count_of(table) - 1)];
        if (!*slot || table->times[*slot - 1].hash == hash)
            return slot;
    }
}

/* The first table is free of charge, for the sake of brief threads. The last quarter of each is
 * kept for spans alone, in case combinations come faster than the helper takes them. NULL if there
 * is no room at all. */
static PROF_NOINLINE struct label_time *add_time(struct label_clock *clock,
                                                 const struct labels *labels, uint64_t hash)
{
    bool has_room = atomic_load(&clock->active->count) < capacity_of(clock->active) / 4 * 3 ||
                    activate_next(clock);
    bool keeps_tags = has_room && (!labels->tag_count || clock->trace_serial ||
                                   clock->active == clock->tables || spend(&tagged));
    if (!keeps_tags)
        hash = hash_mix(hash_spans(labels), UINT64_MAX);
    struct label_table *table = clock->active;
    uint32_t count = atomic_load(&table->count);
    uint16_t *slot = slot_of(table, hash);
    if (*slot)
        return &table->times[*slot - 1];
    if (count == capacity_of(table)) {
        drops_add(WIRE_DROP_LABELS, 1);
        return NULL;
    }
    table->times[count] = (struct label_time){.hash = hash, .lacks_tags = !keeps_tags};
    table->labels[count] = *labels;
    if (!keeps_tags)
        table->labels[count].tag_count = 0;
    if (!keeps_tags || !clock->trace_serial)
        table->labels[count].ids.trace[0] = '\0';
    *slot = (uint16_t)(count + 1);
    atomic_store_explicit(&table->count, count + 1, memory_order_release);
    return &table->times[count];
}

PROF_INLINE struct label_time *find_time(struct label_clock *clock, const struct labels *labels)
{
    if (!labels_are_set(labels) && !clock->trace_serial)
        return NULL;
    uint64_t hash = hash_ids(hash_spans(labels), labels->tag_values, labels->tag_count);
    if (unlikely(clock->trace_serial))
        hash = hash_mix(hash_mix(hash, UINT64_MAX), clock->trace_serial);
    uint16_t slot = *slot_of(clock->active, hash);
    return likely(slot) ? &clock->active->times[slot - 1] : add_time(clock, labels, hash);
}

PROF_INLINE void leave(struct label_clock *clock, uint64_t now_ns)
{
    if (!clock->current)
        return;
    atomic_store_explicit(&clock->current->left_ns, now_ns, memory_order_relaxed);
    stopwatch_stop(&clock->current->elapsed, now_ns);
    clock->current = NULL;
}

PROF_INLINE void enter(struct label_clock *clock, const struct labels *labels, uint64_t now_ns)
{
    clock->current = clock->is_paused ? NULL : find_time(clock, labels);
    if (!clock->current)
        return;
    atomic_store_explicit(&clock->current->entered_ns, now_ns, memory_order_relaxed);
    stopwatch_start(&clock->current->elapsed, now_ns);
}

/* A signal handler that interrupts a change leaves the clock alone. */
bool label_clock_start(struct label_clock *clock, const struct labels *labels, uint64_t epoch_ns)
{
    if (clock->is_changing) {
        drops_add(WIRE_DROP_LABELS, 1);
        return false;
    }
    clock->is_changing = true;
    for (size_t i = 0; i < LABEL_CLOCK_TABLES; i++)
        atomic_store(&clock->tables[i].state, LABEL_TABLE_FREE);
    clock->active = NULL;
    if (!activate(clock, 0)) {
        clock->is_changing = false;
        return false;
    }
    uint64_t since_ns = GREATER(epoch_ns, clock->resumed_ns);
    clock->trace_serial = take_trace_serial(labels);
    enter(clock, labels, since_ns);
    clock->backdated_ns = clock->current ? since_ns : UINT64_MAX;
    atomic_store(&clock->epoch_ns, epoch_ns);
    return true;
}

void label_clock_after_change(struct label_clock *clock, const struct labels *labels,
                              enum label_change change)
{
    uint64_t now_ns = quick_clock_now_ns(&clock->time);
    leave(clock, now_ns);
    if (unlikely(change == LABEL_CHANGE_TRACE))
        clock->trace_serial = take_trace_serial(labels);
    enter(clock, labels, now_ns);
    struct label_time *time = clock->current;
    if (change == LABEL_CHANGE_SPAN_BEGIN && time && labels->span_depth <= LABELS_MAX_SPANS)
        atomic_store_explicit(&time->span_begins,
                              atomic_load_explicit(&time->span_begins, memory_order_relaxed) + 1,
                              memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    clock->is_changing = false;
}

static void set_paused(struct label_clock *clock, const struct labels *labels, bool is_paused)
{
    bool is_timed =
        (labels_are_set(labels) || *labels->ids.trace) && label_clock_before_change(clock, labels);
    clock->is_paused = is_paused;
    if (is_timed)
        label_clock_after_change(clock, labels, LABEL_CHANGE_OTHER);
}

void label_clock_pause(struct label_clock *clock, const struct labels *labels)
{
    set_paused(clock, labels, true);
}

void label_clock_resume(struct label_clock *clock, const struct labels *labels)
{
    clock->resumed_ns = clock_now_ns();
    set_paused(clock, labels, false);
}
