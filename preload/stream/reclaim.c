/* Mark and sweep, while the threads run. A stack's id can be in the live table, in the table of
 * mappings, in a ledger, or with a pinned thread on its way between them. */
#include "stream/reclaim.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/sys.h"
#include "python/functions.h"
#include "python/stack.h"
#include "sample/heap_stack.h"
#include "sample/mappings.h"
#include "sample/pin.h"
#include "stream/definitions.h"
#include "stream/heap_records.h"
#include "stream/thread_records.h"
#include "unwind/module.h"

enum { SHORTEST_PAUSE_US = US_PER_MS, LONGEST_PAUSE_US = US_PER_SECOND, PAUSE_SHARE = 4 };

enum stage {
    IDLE,
    AWAITING_LOOKUPS,  /* Threads may still be recording blocks with condemned stacks. */
    AWAITING_REMOVALS, /* They may still hold records that they took before those were marked. */
    AWAITING_LEDGERS
};

static enum stage stage;
static uint64_t began_us;

void reclaim_reset(void)
{
    stage = IDLE;
    pins_after_fork();
}

static void mark_stack(uint32_t stack)
{
    stacks_mark(&heap_stacks, stack);
}

static void mark_block(const struct live_block *block, struct live_visit *visit, void *context)
{
    (void)visit;
    (void)context;
    mark_stack(block->origin.stack);
}

/* Marking here too keeps the stacks of live blocks from being stored a second time. */
static void condemn(void)
{
    began_us = clock_coarse_us();
    stacks_begin_marking(&heap_stacks);
    live_table_walk(mark_block, NULL);
    mappings_walk_stacks(mark_stack);
    stacks_condemn_unmarked(&heap_stacks);
}

static void keep_frame(uint64_t frame)
{
    if (frame_is_python(frame))
        python_functions_keep(python_frame_function(frame));
    else
        module_keep(frame_module_id(frame));
}

static void sweep(bool has_readers)
{
    /* Samples of time name functions and modules too, until they are written. */
    if (has_readers)
        thread_records_collect();
    definitions_reset();
    uint32_t kept = stacks_sweep(&heap_stacks, keep_frame);
    python_functions_sweep(began_us);
    modules_sweep();
    atomic_store(&quota_alarm, QUOTA_QUIET);
    message_debug("reclaimed unused stacks in %ld us, and kept %d frames",
                  (long)(clock_now_us() - began_us), (int)kept);
}

static void advance(bool has_readers)
{
    if (stage == IDLE) {
        condemn();
        pins_begin_grace();
        stage = AWAITING_LOOKUPS;
    }
    if (stage == AWAITING_LOOKUPS && pins_grace_has_passed()) {
        live_table_walk(mark_block, NULL);
        pins_begin_grace();
        stage = AWAITING_REMOVALS;
    }
    if (stage == AWAITING_REMOVALS && pins_grace_has_passed() && mappings_walk_stacks(mark_stack)) {
        heap_records_call_in();
        stage = AWAITING_LEDGERS;
    }
    if (stage != AWAITING_LEDGERS)
        return;
    (has_readers ? heap_records_collect : heap_records_discard)();
    if (heap_records_are_in()) {
        sweep(has_readers);
        stage = IDLE;
    }
}

uint64_t reclaim_step(bool has_readers)
{
    if (atomic_load(&quota_alarm) != QUOTA_QUIET)
        advance(has_readers);
    if (stage == IDLE)
        return SYS_FOREVER;
    uint64_t now_us = clock_now_us();
    uint64_t pause_us = SHORTEST_PAUSE_US + (now_us - began_us) / PAUSE_SHARE;
    return now_us + LESSER(pause_us, LONGEST_PAUSE_US);
}
