#include "stream/leak_hunt.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/target.h"
#include "sample/heap.h"
#include "sample/heap_rate.h"
#include "scan/halt.h"
#include "stream/outputs.h"
#include "stream/process_records.h"
#include "stream/scan_records.h"
#include "stream/session.h"
#include "stream/writer.h"

/* A scan that nobody asked for gets a share of the process's life. The first process of a tree is
 * the one that the user is looking at, so it gets enough for a small program. */
enum {
    LIFE_SHARE = 1000,
    MIN_BUDGET_US = 2 * US_PER_MS,
    FIRST_PROCESS_BUDGET_US = 10 * US_PER_MS,
    MAX_BUDGET_US = 40 * US_PER_MS,
    BYTES_PER_US = 2048,
    STEP_US = 5 * US_PER_MS
};

static bool (*helper_is_needed)(void);
static uint64_t next_step_us;
static uint64_t cpu_deadline_ns;
static _Atomic bool holds_exit;

static bool keep_streaming(void)
{
    if (helper_is_needed && helper_is_needed())
        return false;
    if (clock_now_us() >= next_step_us) {
        outputs_serve(-1, 0);
        session_step();
        next_step_us = clock_now_us() + STEP_US;
    }
    return session_is_sampling();
}

static bool is_within_budget(void)
{
    return clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID) < cpu_deadline_ns;
}

static bool scan_in_full(const struct scan_exit *exit)
{
    scan_records_memory();
    session_set_scanning(true);
    bool is_done = scan_records_scan((struct scan_order){.exit = exit, .goes_on = keep_streaming});
    session_set_scanning(false);
    if (is_done) {
        outputs_scan_is_done();
        writer_flush();
    }
    return is_done;
}

bool leak_hunt_serve(bool (*is_needed)(void))
{
    if (!outputs_want_scan())
        return false;
    helper_is_needed = is_needed;
    scan_in_full(NULL);
    return true;
}

static uint64_t exit_budget_us(void)
{
    uint64_t budget_us = (clock_now_us() - target.start_us) / LIFE_SHARE;
    if (target.starts_tree && heap_knows_every_block())
        budget_us = GREATER(budget_us, FIRST_PROCESS_BUDGET_US);
    return LESSER(budget_us, MAX_BUDGET_US);
}

bool leak_hunt_may_scan_at_exit(void)
{
    enum settings_exit_scan setting = target.settings.exit_scan;
    return heap_mode() != WIRE_HEAP_OFF && setting != SETTINGS_SCAN_NEVER &&
           (setting == SETTINGS_SCAN_ALWAYS || heap_rate_budget_factor() > 1 ||
            exit_budget_us() >= MIN_BUDGET_US);
}

static void scan_if_quick(const struct scan_exit *exit)
{
    uint64_t budget_us = exit_budget_us();
    cpu_deadline_ns = clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID) + budget_us * NS_PER_US;
    if (budget_us < MIN_BUDGET_US || process_records_resident_bytes() > budget_us * BYTES_PER_US ||
        !scan_records_scan(
            (struct scan_order){.exit = exit, .is_hurried = true, .goes_on = is_within_budget})) {
        message_debug("no scan at exit: it needs over %ld us; PROF_EXIT_SCAN=always forces one",
                      budget_us);
        scan_records_skip();
    }
}

void leak_hunt_at_exit(const struct scan_exit *exit)
{
    enum settings_exit_scan setting = target.settings.exit_scan;
    if (setting == SETTINGS_SCAN_NEVER)
        return;
    /* A helper that has only just started has not told readers of the process yet. */
    session_catch_up();
    if (!session_is_sampling() || heap_mode() == WIRE_HEAP_OFF)
        return;
    if (leak_hunt_may_scan_at_exit() || outputs_want_scan())
        session_end_wall();
    if (setting == SETTINGS_SCAN_AUTO && !outputs_demand().fine_heap && !outputs_want_scan()) {
        scan_if_quick(exit);
        return;
    }
    helper_is_needed = NULL;
    atomic_store(&holds_exit, true);
    scan_in_full(exit);
    atomic_store(&holds_exit, false);
}

bool leak_hunt_holds_exit(void)
{
    return atomic_load(&holds_exit);
}

void leak_hunt_after_fork(void)
{
    halt_after_fork();
    atomic_store(&holds_exit, false);
}
