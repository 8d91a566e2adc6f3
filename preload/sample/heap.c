#include "sample/heap.h"

#include "base/clock.h"
#include "base/drops.h"
#include "sample/heap_account.h"
#include "sample/heap_large.h"
#include "sample/heap_rate.h"
#include "sample/heap_stack.h"
#include "sample/heap_thin.h"
#include "sample/mappings.h"
#include "sample/pin.h"
#include "sample/weight.h"

enum {
    /* A long gap is counted down in parts, so that a thread soon learns of a new rate. Gaps have no
     * memory, so drawing again part way biases nothing. */
    MAX_COUNTDOWN_BYTES = 64 << 10,
    SHORT_LIFE_US = 10 * US_PER_MS
};

struct limits {
    unsigned stack_chain_bits;
    uint32_t stack_nodes_per_reclaim;
    uint32_t stack_nodes;
    size_t live_blocks; /* 0 for no limit. */
    size_t ledger_bytes;
};

static const struct limits limits_by_mode[] = {
    [WIRE_HEAP_AUTO] = {14, 1 << 16, 1 << 20, 8192, 8 << 20},
    [WIRE_HEAP_FIXED] = {16, 1 << 18, 1 << 21, 32768, 48 << 20},
    [WIRE_HEAP_EXACT] = {18, 1 << 20, 1 << 22, 0, 192 << 20},
};

_Thread_local uint64_t heap_countdown;

static _Atomic enum wire_heap_mode mode;
static size_t max_live_blocks;
static _Atomic bool has_missed_block;

bool heap_init(enum wire_heap_mode wanted, uint64_t fixed_mean_bytes)
{
    const struct limits *limits = &limits_by_mode[wanted];
    if (wanted == WIRE_HEAP_OFF)
        return true;
    if (!stacks_init(&heap_stacks, limits->stack_chain_bits, limits->stack_nodes) ||
        !live_table_init(wanted == WIRE_HEAP_EXACT) || !mappings_init())
        return false;
    stacks_set_quota(&heap_stacks, limits->stack_nodes_per_reclaim);
    heap_rate_init(wanted, fixed_mean_bytes);
    max_live_blocks = limits->live_blocks;
    ledger_allow_bytes(limits->ledger_bytes);
    atomic_store(&mode, wanted);
    return true;
}

enum wire_heap_mode heap_mode(void)
{
    return atomic_load_explicit(&mode, memory_order_relaxed);
}

void heap_stop(void)
{
    atomic_store(&mode, WIRE_HEAP_OFF);
}

bool heap_knows_every_block(void)
{
    return heap_rate_never_rose() && !heap_thin_has_run() && !atomic_load(&has_missed_block);
}

void heap_miss_blocks(void)
{
    atomic_store(&has_missed_block, true);
}

static bool keep(const struct live_block *block)
{
    if (live_table_add(block))
        return true;
    drops_add(WIRE_DROP_LIVE_TABLE_FULL, 1);
    atomic_store(&has_missed_block, true);
    return false;
}

/* The coarse clock lags, and a birth before the start would mean an inherited block. */
uint64_t heap_birth_us(void)
{
    uint64_t now_us = clock_coarse_us();
    return GREATER(now_us, target.start_us);
}

/* Python frees a list that grew without end along with everything else. So readers keep the live
 * heap as it was when the interpreter began to shut down. */
void heap_freed(struct thread *thread, const struct live_block *block)
{
    if (python_is_shutting_down())
        return;
    bool soon = block->state.epoch && heap_birth_us() - block->origin.birth_us < SHORT_LIFE_US;
    heap_account_block(thread, soon ? WIRE_HEAP_FREED_SOON : WIRE_HEAP_FREED, block);
}

void heap_restore(struct thread *thread, const struct live_block *block)
{
    /* The helper may have marked the live table while this record was out of it. */
    stacks_mark(&heap_stacks, block->origin.stack);
    if (!keep(block))
        heap_freed(thread, block);
}

static void record(struct thread *thread, void *address, size_t size_bytes, size_t usable_bytes,
                   unsigned level, const struct call_site *site, uint64_t now_us)
{
    struct live_block block;
    struct pin pin = pin_for_lookup(thread);
    live_table_prefetch((uintptr_t)address);
    struct live_origin origin = {
        .birth_us = now_us, .stack = heap_stack_id(thread, site), .thread = thread->id};
    /* A record of this address means that its block was freed where no hook could see. */
    if ((!max_live_blocks || live_table_may_hold(address)) &&
        live_table_remove((uintptr_t)address, &block))
        heap_freed(thread, &block);

    block = (struct live_block){
        .address = (uintptr_t)address,
        .state = {{size_bytes, level, heap_account_epoch(), .occupied = true}},
        .origin = origin,
    };
    live_set_usable_bytes(&block, usable_bytes);
    if (python_is_shutting_down()) {
        heap_account_block(thread, WIRE_HEAP_COUNTED, &block);
        block.state.epoch = 0;
    }
    heap_account_block(thread, keep(&block) ? WIRE_HEAP_ALLOCATED : WIRE_HEAP_COUNTED, &block);
    if (max_live_blocks)
        heap_thin(thread, max_live_blocks * heap_rate_budget_factor());
    pin_release(pin);
}

static void draw_gap(struct thread *thread, unsigned level)
{
    uint64_t gap_bytes = level ? weight_draw_gap(&thread->random, heap_rate_mean_bytes(level)) : 0;
    thread->heap_level = level;
    thread->heap_gap_rest_bytes = gap_bytes;
}

PROF_FLATTEN void heap_allocated(struct thread *thread, void *block, size_t size_bytes,
                                 size_t usable_bytes, const struct call_site *site)
{
    uint64_t now_us = heap_birth_us();
    /* A block that is certain takes no part in the countdown, or in the budget of samples. */
    if (heap_mode() == WIRE_HEAP_EXACT ||
        (size_bytes >= LIVE_LARGE_BYTES && heap_large_is_certain(thread, site, now_us))) {
        if (block)
            record(thread, block, size_bytes, usable_bytes, 0, site, now_us);
        return;
    }
    /* A new thread has no gap yet, and a thread that sampled every block may have slept through a
     * rise. Either way nothing has been drawn, so it can take up the present rate. */
    if (thread->heap_level == 0)
        draw_gap(thread, heap_rate_next_level(false, now_us, &thread->heap_credited_cpu_ns));

    uint64_t gap_bytes = heap_countdown + thread->heap_gap_rest_bytes;
    bool sampled = size_bytes >= LESSER(gap_bytes, WEIGHT_CERTAIN_BYTES);
    if (sampled && block)
        record(thread, block, size_bytes, usable_bytes, thread->heap_level, site, now_us);

    unsigned level = heap_rate_next_level(sampled, now_us, &thread->heap_credited_cpu_ns);
    if (sampled || level != thread->heap_level)
        draw_gap(thread, level);
    else
        thread->heap_gap_rest_bytes = gap_bytes - size_bytes - 1;
    heap_countdown = LESSER(thread->heap_gap_rest_bytes, MAX_COUNTDOWN_BYTES);
    thread->heap_gap_rest_bytes -= heap_countdown;
}
