#include "stream/session.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/message.h"
#include "sample/children.h"
#include "sample/cpu.h"
#include "sample/cpu_event.h"
#include "sample/gate.h"
#include "sample/heap.h"
#include "sample/heap_account.h"
#include "sample/heap_rate.h"
#include "sample/heap_stack.h"
#include "sample/label_clock.h"
#include "stream/definitions.h"
#include "stream/heap_records.h"
#include "stream/outputs.h"
#include "stream/process_records.h"
#include "stream/reclaim.h"
#include "stream/scan_records.h"
#include "stream/thread_records.h"
#include "stream/writer.h"

enum {
    FLUSH_US = 95 * US_PER_MS,
    FLUSH_EARLY_US = 20 * US_PER_MS, /* Flushing this much early saves a wake-up. */
    REPAIR_US = US_PER_SECOND,
    /* However many threads there are, looking at them takes at most one part in this of a core. */
    LOOK_SHARE = 10,
    /* Likewise for measuring memory. */
    MEASURE_SHARE = 2000,
    HUNTING_MEASURE_SHARE = 100,
    MEASURE_US = US_PER_SECOND
};

static struct demand active;
static bool at_stream_start; /* Sampling has begun, and nothing has been written. */
static bool accounts_open;
static uint64_t next_look_us;
static uint64_t next_flush_us;
static uint64_t next_repair_us;
static uint64_t next_measure_us;
static bool is_scanning;
static bool has_ended_wall;
static uint64_t random_state;

static void set_samplers(struct demand demand)
{
    active = demand;
    cpu_set_rate(demand.cpu_hz);
    heap_rate_set_fine(demand.fine_heap);
    heap_stack_set_paused(demand.is_paused ||
                          (!demand.any && target.settings.mode == SETTINGS_MODE_MANUAL));
    label_clock_set_read(demand.wall_hz > 0);
    threads_set_watched(demand.any);
    children_set_watched(demand.any);
}

void session_stop_sampling(void)
{
    set_samplers((struct demand){0});
    heap_account_restart(false);
}

void session_prepare(void)
{
    const struct settings *settings = &target.settings;
    at_stream_start =
        settings->mode != SETTINGS_MODE_STANDBY && (settings->collector || target.file_path);
    accounts_open = false;
    random_state = target.stream_id;
    next_measure_us = target.start_us + MEASURE_US;
    is_scanning = has_ended_wall = false;
    writer_reset();
    definitions_reset();
    reclaim_reset();
    process_records_reset();
    session_stop_sampling();
    if (at_stream_start) {
        set_samplers(outputs_own_demand());
        heap_account_restart(true);
    }
}

void session_open(void)
{
    thread_records_forget_files();
    cpu_event_allow(!target.has_seccomp_filter);
    process_records_open();
    outputs_open();
    if (active.any)
        thread_records_open_files();
}

/* Gaps vary, so that periodic work cannot fall in step with them. */
static void schedule_look(uint64_t now_us, uint64_t at_least_us)
{
    next_look_us = SYS_FOREVER;
    if (!active.wall_hz)
        return;
    uint64_t period_us = GREATER(US_PER_SECOND / active.wall_hz, at_least_us);
    next_look_us = now_us + period_us / 2 + random_next(&random_state) % (period_us + 1);
}

static void open_accounts(uint64_t since_us)
{
    uint32_t wall_hz = has_ended_wall ? 0 : active.wall_hz;
    thread_records_begin((struct thread_coverage){active.cpu_hz, wall_hz, since_us});
    accounts_open = true;
    next_look_us = SYS_FOREVER;
    /* The first look may come at once, so that a brief process has its chance of one. */
    if (wall_hz)
        next_look_us = since_us + random_next(&random_state) % (US_PER_SECOND / wall_hz + 1);
}

static void close_accounts(void)
{
    if (!accounts_open)
        return;
    accounts_open = false;
    thread_records_settle();
    heap_records_collect();
    process_records_status(clock_now_us());
}

static void measure_memory(uint64_t now_us)
{
    uint64_t before_ns = clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    scan_records_memory();
    uint64_t spent_us = (clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) / NS_PER_US;
    uint64_t pause_us = spent_us * (active.fine_heap ? HUNTING_MEASURE_SHARE : MEASURE_SHARE);
    next_measure_us = now_us + GREATER(pause_us, MEASURE_US);
}

static void flush(void)
{
    uint64_t now_us = clock_now_us();
    heap_records_collect();
    process_records_status(now_us);
    writer_flush();
    next_flush_us = now_us + FLUSH_US;
}

static void write_checkpoint(struct demand demand)
{
    close_accounts();
    if (!active.any)
        heap_records_discard();
    uint64_t time_us = at_stream_start ? target.start_us : clock_now_us();
    writer_begin_checkpoint();
    definitions_forget_sent();
    process_records_identity(time_us);
    process_records_status(time_us);
    set_samplers(demand);
    process_records_settings(time_us, demand);
    open_accounts(time_us);
    if (!at_stream_start) {
        heap_records_snapshot();
        next_measure_us = time_us;
    }
    at_stream_start = false;
    next_repair_us = time_us + REPAIR_US;
    flush();
}

static void change_rates(struct demand demand)
{
    close_accounts();
    uint64_t now_us = clock_now_us();
    set_samplers(demand);
    process_records_settings(now_us, demand);
    open_accounts(now_us);
}

static void follow_demand(void)
{
    struct demand demand = outputs_demand();
    bool changed = demand.any != active.any || demand.fine_heap != active.fine_heap ||
                   demand.cpu_hz != active.cpu_hz || demand.wall_hz != active.wall_hz ||
                   demand.is_paused != active.is_paused;
    if ((changed || at_stream_start) && demand.any)
        message_debug("sampling CPU at %d Hz and waits at %d Hz", (int)demand.cpu_hz,
                      (int)demand.wall_hz);
    if (!demand.any && changed) {
        message_debug("nobody is reading, so standing by");
        close_accounts();
        writer_flush();
        at_stream_start = false;
        session_stop_sampling();
    } else if (!demand.any) {
        return;
    } else if (outputs_need_checkpoint() ||
               (heap_account_is_stale() && clock_now_us() >= next_repair_us)) {
        write_checkpoint(demand);
    } else if (changed || !accounts_open) {
        change_rates(demand);
    }
}

/* A collector that has attached sees the stream go on, which withdraws the end. */
static void end_when_over(void)
{
    if (!(target.file_path || target.settings.collector) || !gate_is_over(clock_now_us()))
        return;
    message_debug("PROF_DURATION is over");
    if (outputs_has_own())
        session_finish(WIRE_END_STOPPED, 0);
    outputs_give_up_own();
}

static uint64_t sample_and_stream(void)
{
    end_when_over();
    follow_demand();
    if (outputs_want_detach()) {
        close_accounts();
        writer_flush();
        outputs_detach();
        follow_demand();
    }
    if (!active.any)
        return outputs_deadline_us();

    /* Looking comes first: other work would delay it by an amount that depends on the target. */
    uint64_t now_us = clock_now_us();
    if (now_us >= next_look_us) {
        uint64_t spent_us = thread_records_look();
        schedule_look(now_us, spent_us * LOOK_SHARE);
    }
    thread_records_collect();
    process_records_children();
    if (now_us >= next_measure_us && !is_scanning && heap_mode() != WIRE_HEAP_OFF)
        measure_memory(now_us);
    if (now_us + FLUSH_EARLY_US >= next_flush_us)
        flush();
    return LESSER(LESSER(next_look_us, next_flush_us), gate_deadline_us(now_us));
}

uint64_t session_step(void)
{
    uint64_t deadline_us = sample_and_stream();
    /* A scan names the stacks of blocks that may have been freed since it began. */
    uint64_t reclaim_us = is_scanning ? SYS_FOREVER : reclaim_step(active.any);
    return LESSER(deadline_us, reclaim_us);
}

bool session_is_sampling(void)
{
    return active.any;
}

void session_catch_up(void)
{
    next_repair_us = 0;
    follow_demand();
}

void session_flush(void)
{
    follow_demand();
    if (!active.any)
        return;
    thread_records_collect();
    flush();
}

void session_set_scanning(bool scanning)
{
    is_scanning = scanning;
}

void session_end_wall(void)
{
    has_ended_wall = true;
    if (accounts_open && active.wall_hz) {
        close_accounts();
        open_accounts(clock_now_us());
    }
}

void session_finish(enum wire_end_reason reason, int status)
{
    outputs_set_ending(true);
    session_catch_up();
    if (active.any) {
        close_accounts();
        process_records_end(reason, status);
        writer_flush();
        outputs_hand_over();
    }
    outputs_set_ending(false);
    has_ended_wall = false;
}

void session_close(void)
{
    close_accounts();
    writer_flush();
    outputs_hand_over();
    outputs_close();
    process_records_close();
}
