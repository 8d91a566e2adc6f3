#include "scan/scan.h"

#include "base/clock.h"
#include "base/sys.h"
#include "sample/heap.h"
#include "scan/halt.h"
#include "scan/hidden_roots.h"
#include "scan/holders.h"
#include "scan/immortals.h"
#include "scan/layout.h"
#include "scan/marker.h"
#include "scan/suspects.h"

/* A pointer that moves all the time is missed by about one pass in four. A small process can
 * afford more passes that find nothing. */
enum {
    MAX_PASSES = 24,
    QUIET_PASSES = 2,
    CHEAP_QUIET_PASSES = 6,
    CHEAP_US = 200 * US_PER_MS,
    TICK_PAUSE_US = 500
};

/* Births are on the coarse clock, so only a tick divides the old blocks from the new. */
static uint64_t wait_for_tick(void)
{
    uint64_t began_us = clock_now_us();
    uint64_t now_us;
    while ((now_us = clock_coarse_us()) <= began_us)
        sys_sleep(TICK_PAUSE_US);
    return now_us;
}

static bool needs_another_pass(const struct scan_order *order, uint32_t passes,
                               uint32_t quiet_passes, uint64_t began_us)
{
    bool is_cheap = !order->is_hurried && clock_now_us() - began_us < CHEAP_US;
    return !passes || (order->other_threads && passes < MAX_PASSES &&
                       quiet_passes < (is_cheap ? CHEAP_QUIET_PASSES : QUIET_PASSES));
}

static void mark_halted(const struct halted *thread, void *marker)
{
    marker_read_root(marker, thread->registers);
    marker_read_root(marker, thread->vector_registers);
    marker_read_root(marker, thread->stray_frames);
}

/* Queues are looked into only where the process is ending, and its user wants the scan. */
static void mark_hidden_roots(struct marker *marker, const struct scan_order *order)
{
    for (int i = 0; order->exit && i < KEPT_REGISTERS; i++)
        marker_visit_root(order->exit->registers[i], marker);
    if (order->exit)
        marker_read_root(marker, order->exit->stray_frames);
    halt_walk(mark_halted, marker);
    hidden_roots_walk(order->exit ? order->exit->tid : 0, order->exit && !order->is_hurried,
                      marker_visit_root, marker);
    immortals_mark(marker);
    marker_follow(marker);
}

/* The recorded blocks that have not been reached. */
static size_t count_left(struct marker *marker)
{
    return marker->samples.list.count ? suspects_count_samples(marker)
                                      : marker->blocks.list.count - marker->marked_count;
}

static enum wire_scan_outcome mark(struct marker *marker, const struct scan_order *order,
                                   uint32_t *passes)
{
    uint64_t began_us = clock_now_us();
    for (uint32_t quiet_passes = 0; needs_another_pass(order, *passes, quiet_passes, began_us) &&
                                    !marker->reader.stopped && count_left(marker);) {
        size_t left_before = count_left(marker);
        blocks_filter_unreached(&marker->blocks);
        enum wire_scan_outcome outcome = regions_list(&marker->regions);
        if (outcome != WIRE_SCAN_DONE)
            return outcome;
        marker_pass(marker);
        if (marker->samples.list.count)
            suspects_end_pass(marker, order->other_threads);
        if (++*passes <= QUIET_PASSES && count_left(marker))
            mark_hidden_roots(marker, order);
        quiet_passes = count_left(marker) == left_before ? quiet_passes + 1 : 0;
    }
    return WIRE_SCAN_DONE;
}

/* If part of the heap was not traced, no more is claimed than for a scan of samples. */
static enum wire_scan_outcome mark_through_chunks(struct marker *marker,
                                                  const struct scan_order *order,
                                                  struct scan_result *result)
{
    marker->method = WIRE_SCAN_FROM_ROOTS;
    if (suspects_open(marker, order->other_threads))
        result->method = WIRE_SCAN_THROUGH_CHUNKS;
    enum wire_scan_outcome outcome = mark(marker, order, &result->passes);
    suspects_close(marker);
    return outcome;
}

static struct block *head_of(const struct blocks *blocks, struct block *block)
{
    struct block *head = block;
    while (head->mark == BLOCK_INDIRECT)
        head = blocks_at(blocks, head->link);
    /* A list that grew at its front has a chain of former heads as long as itself. */
    while (block != head) {
        struct block *next = blocks_at(blocks, block->link);
        block->link = (uint32_t)(head - blocks_at(blocks, 0));
        block = next;
    }
    return head;
}

/* What hangs from a block that has been freed since was not lost after all. */
static void report(const struct marker *marker, const struct scan_order *order)
{
    const struct blocks *blocks = &marker->blocks;
    for (size_t i = 0; i < blocks->list.count; i++) {
        struct block *block = blocks_at(blocks, i);
        struct scan_finding finding = {.is_lost = block->mark != BLOCK_REACHED,
                                       .is_indirect = block->mark == BLOCK_INDIRECT};
        struct live_block head = {0};
        if ((!finding.is_lost && !block->link) || !blocks_record(blocks, block, &finding.block) ||
            (finding.is_indirect && !blocks_record(blocks, head_of(blocks, block), &head)))
            continue;
        finding.head_stack = head.origin.stack;
        if (!finding.is_lost)
            finding.holder = ((const uintptr_t *)marker->holders.items)[block->link - 1];
        order->report(&finding);
    }
}

static enum wire_scan_outcome scan_with(struct marker *marker, const struct scan_order *order,
                                        struct scan_result *result)
{
    if (!reader_is_allowed(&marker->reader))
        return WIRE_SCAN_UNREADABLE;
    if (!blocks_take(&marker->blocks, order->other_threads ? wait_for_tick() : UINT64_MAX))
        return WIRE_SCAN_NO_MEMORY;
    bool is_sampled = result->method == WIRE_SCAN_OF_SAMPLES;
    enum wire_scan_outcome outcome = is_sampled && !order->is_hurried && layout_has_libc_allocator()
                                         ? mark_through_chunks(marker, order, result)
                                         : mark(marker, order, &result->passes);
    if (outcome != WIRE_SCAN_DONE)
        return outcome;
    if (!is_sampled)
        marker_find_indirect(marker);
    else if (!order->is_hurried)
        holders_find(marker);
    if (marker->reader.stopped)
        return WIRE_SCAN_TOO_SLOW;
    return marker->out_of_memory ? WIRE_SCAN_NO_MEMORY : WIRE_SCAN_DONE;
}

struct scan_result scan_run(const struct scan_order *order)
{
    struct scan_result result = {.outcome = WIRE_SCAN_NO_HEAP,
                                 .method = heap_knows_every_block() ? WIRE_SCAN_FROM_ROOTS
                                                                    : WIRE_SCAN_OF_SAMPLES};
    struct marker marker = {.method = result.method,
                            .reader = {.goes_on = order->goes_on, .has_swap = order->has_swap}};
    const struct scratch *const own[] = {
        &marker.blocks.list,    &marker.blocks.filter, &marker.reader.memory,
        &marker.pending,        &marker.holders,       &marker.samples.list,
        &marker.samples.filter, &marker.families,      NULL};
    if (heap_mode() == WIRE_HEAP_OFF)
        return result;
    marker.regions.own = own;
    marker.regions.with_protected = true;
    if (order->exit)
        marker.regions.dead_frames = order->exit->dead_frames;

    result.outcome =
        reader_open(&marker.reader) ? scan_with(&marker, order, &result) : WIRE_SCAN_NO_MEMORY;
    result.read_bytes = marker.reader.read_bytes;
    /* A block that went unrecorded meanwhile may hold the only pointer to one that did not. */
    bool is_void = result.outcome == WIRE_SCAN_DONE && result.method == WIRE_SCAN_FROM_ROOTS &&
                   !heap_knows_every_block();
    if (result.outcome == WIRE_SCAN_DONE && !is_void)
        report(&marker, order);

    blocks_free(&marker.blocks);
    regions_free(&marker.regions);
    reader_close(&marker.reader);
    scratch_free(&marker.pending);
    scratch_free(&marker.holders);
    return is_void ? scan_run(order) : result;
}
