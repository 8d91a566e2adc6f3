/* Mark and sweep, while the threads run. A stack's id can be in the live table, in the table of
 * mappings, in a ledger, or with a pinned thread on its way between them. */
#include "stream/reclaim.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/sys.h"
#include "python/functions.h"
#include "python/stack.h"
#include "sample/heap_stack.h"
#include "sample/label_names.h"
#include "sample/mappings.h"
#include "sample/pin.h"
#include "stream/definitions.h"
#include "stream/heap_records.h"
#include "stream/thread_records.h"
#include "unwind/module.h"

enum { SHORTEST_PAUSE_US = US_PER_MS, LONGEST_PAUSE_US = US_PER_SECOND, PAUSE_SHARE = 4 };

/* The limit on names also shields a reader from a tag that has a new value for every request, so
 * while anyone reads they are freed slowly. In standby they take one part in LABEL_SHARE of a core.
 */
enum {
    LABEL_PERIOD_US = US_PER_SECOND,
    READ_LABEL_PERIOD_US = 600 * US_PER_SECOND,
    LABEL_SHARE = 1000
};

enum stage {
    IDLE,
    AWAITING_LOOKUPS,  /* Threads may still be recording blocks with condemned stacks. */
    AWAITING_REMOVALS, /* They may still hold records that they took before those were marked. */
    AWAITING_LEDGERS
};

static enum stage stage;
static uint64_t began_us;
static uint64_t began_cpu_ns;
static uint64_t spent_us;        /* By the last reclaiming. */
static uint64_t label_period_us; /* When the present one began. */

void reclaim_reset(void)
{
    stage = IDLE;
    label_period_us = target.start_us;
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
    began_cpu_ns = clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    stacks_begin_marking(&heap_stacks);
    live_table_walk(mark_block, NULL);
    mappings_walk_stacks(mark_stack);
    stacks_condemn_unmarked(&heap_stacks);
}

static void keep_frame(uint64_t frame)
{
    if (frame_is_label(frame))
        label_names_keep((uint32_t)frame_address(frame));
    else if (frame_is_python(frame))
        python_functions_keep(python_frame_function(frame));
    else
        module_keep(frame_module_id(frame));
}

static void keep_labels_of_threads(void)
{
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        for (size_t i = 0; i < LABELS_MAX_SPANS; i++)
            label_names_keep(thread->labels.spans[i]);
        for (size_t i = 0; i < LABELS_MAX_TAGS; i++)
            label_names_keep(thread->labels.tag_values[i]);
    }
}

static void sweep(bool has_readers)
{
    /* Samples of time name functions and modules too, until they are written. */
    if (has_readers)
        thread_records_collect();
    definitions_reset();
    keep_labels_of_threads();
    uint32_t kept = stacks_sweep(&heap_stacks, keep_frame);
    python_functions_sweep(began_us);
    modules_sweep();
    label_names_sweep();
    atomic_store(&quota_alarm, QUOTA_QUIET);
    spent_us = (clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID) - began_cpu_ns) / NS_PER_US;
    message_debug("reclaimed unused stacks in %ld us, and kept %d frames", (long)spent_us,
                  (int)kept);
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

static void age_labels(bool has_readers)
{
    uint64_t period_us = has_readers ? READ_LABEL_PERIOD_US : LABEL_PERIOD_US;
    uint64_t now_us = clock_now_us();
    if (now_us < label_period_us + GREATER(period_us, spent_us * LABEL_SHARE))
        return;
    label_period_us = now_us;
    label_names_begin_period();
    atomic_store(&quota_alarm, QUOTA_PASSED_ON);
}

uint64_t reclaim_step(bool has_readers)
{
    if (stage == IDLE && label_names_are_crowded())
        age_labels(has_readers);
    if (atomic_load(&quota_alarm) != QUOTA_QUIET)
        advance(has_readers);
    if (stage == IDLE)
        return SYS_FOREVER;
    uint64_t now_us = clock_now_us();
    uint64_t pause_us = SHORTEST_PAUSE_US + (now_us - began_us) / PAUSE_SHARE;
    return now_us + LESSER(pause_us, LONGEST_PAUSE_US);
}
