#include "stream/helper.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/notes.h"
#include "base/peek.h"
#include "sample/heap.h"
#include "sample/own_wait.h"
#include "stream/doorbell.h"
#include "stream/helper_thread.h"
#include "stream/last_thread.h"
#include "stream/leak_hunt.h"
#include "stream/outputs.h"
#include "stream/request.h"
#include "stream/session.h"
#include "stream/task_status.h"
#include "stream/ticket.h"

enum { LISTEN_AFTER_US = 50 * US_PER_MS, CHECK_US = US_PER_SECOND, RECHECK_US = 20 * US_PER_MS };

/* Any number of threads can be ending the stream, and none may wait for another. */
static _Atomic uint32_t finishers;
static struct tickets finishes;
static _Atomic int end_reason;
static _Atomic int end_status;
static const struct scan_exit *_Atomic first_exit; /* On the stack of a thread that is exiting. */

static struct tickets catch_ups;
static _Atomic bool wants_flush;

static uint64_t next_check_us;
static unsigned failed_checks;
static uint64_t next_count_us;
static int exit_status;

static void stop_for_good(void)
{
    session_finish(WIRE_END_STOPPED, 0);
    session_stop_sampling();
    heap_stop();
}

static void stop_over_privileges(void)
{
    message_debug("stopping: the helper thread cannot follow the target's change of privileges");
    notes_add(WIRE_NOTE_PRIVILEGES, NULL);
    stop_for_good();
}

/* False if the helper must exit. */
static bool serve_request(const struct request *request)
{
    const long *argument = request->arguments;
    switch (request->kind) {
    case REQUEST_RUN:
        request->work(request->context);
        return true;
    case REQUEST_FOLLOW:
        failed_checks = 0;
        if (sys(request->system_call, argument[0], argument[1], argument[2], argument[3],
                argument[4], argument[5]) >= 0)
            return true;
        stop_over_privileges();
        return false;
    case REQUEST_STOP:
        stop_for_good();
        return false;
    default:
        return false;
    }
}

static bool is_left_alone(uint64_t now_us)
{
    if (now_us < next_count_us)
        return false;
    next_count_us = now_us + RECHECK_US;
    if (!last_thread_has_ended(&exit_status))
        return false;
    message_debug("ending the stream: the last thread exited with status %d", exit_status);
    session_finish(WIRE_END_EXIT, exit_status);
    return true;
}

/* A difference must last: a hook may be just about to pass the change on. */
static bool may_go_on(uint64_t now_us)
{
    enum { CHECKS_TO_FAIL = 5 };
    if (is_left_alone(now_us))
        return false;
    if (now_us < next_check_us)
        return true;
    failed_checks = task_status_privileges_match() ? 0 : failed_checks + 1;
    next_check_us = now_us + (failed_checks ? RECHECK_US : CHECK_US);
    if (failed_checks < CHECKS_TO_FAIL)
        return true;
    stop_over_privileges();
    return false;
}

/* Nothing is written between the end and the exit, which would tear it. */
static void stay_finished(uint32_t rung)
{
    uint32_t ticket = ticket_due(&finishes);
    if (ticket) {
        const struct scan_exit *exit = atomic_exchange(&first_exit, NULL);
        struct scan_exit copy;
        outputs_set_ending(true);
        if (exit && peek(&copy, (uintptr_t)exit, sizeof copy))
            leak_hunt_at_exit(&copy);
        session_finish(atomic_load(&end_reason), atomic_load(&end_status));
        outputs_set_listening(false);
        ticket_serve(&finishes, ticket);
    }
    doorbell_wait_only(rung);
}

static bool is_needed(void)
{
    return request_pending() || atomic_load(&finishers);
}

static uint64_t step(void)
{
    uint32_t ticket = ticket_due(&catch_ups);
    uint64_t deadline_us = session_step();
    if (!ticket)
        return deadline_us;
    if (atomic_exchange(&wants_flush, false))
        session_flush();
    ticket_serve(&catch_ups, ticket);
    return deadline_us;
}

static void step_and_wait(uint32_t rung, uint64_t latest_us)
{
    uint64_t deadline_us = step();
    if (leak_hunt_serve(is_needed))
        return;
    /* Nothing wakes the helper when a thread exits inline, so even in standby it must look. A
     * young process is not kept waiting for longer than it has run. */
    uint64_t now_us = clock_now_us();
    latest_us = LESSER(latest_us, now_us + GREATER(now_us - target.start_us, LISTEN_AFTER_US));
    doorbell_wait(rung, LESSER(LESSER(deadline_us, latest_us), next_check_us));
}

static void work_until_told_to_go(void)
{
    bool has_finished = false;
    /* A socket costs a brief process more than all of its samples, and nobody could attach. */
    uint64_t listen_us = target.starts_tree ? 0 : target.start_us + LISTEN_AFTER_US;
    for (;;) {
        uint32_t rung = doorbell_count();
        const struct request *request = request_pending();
        if (!has_finished && listen_us != SYS_FOREVER && (request || clock_now_us() >= listen_us)) {
            outputs_set_listening(true);
            listen_us = SYS_FOREVER;
        }
        if (request) {
            if (!serve_request(request))
                return;
            request_finish();
        } else if (atomic_load(&finishers)) {
            has_finished = true;
            stay_finished(rung);
        } else {
            if (!may_go_on(clock_now_us()))
                return;
            if (has_finished)
                outputs_set_listening(true);
            has_finished = false;
            step_and_wait(rung, listen_us);
        }
    }
}

static int helper_main(void)
{
    last_thread_reset();
    next_count_us = clock_now_us() + RECHECK_US;
    failed_checks = 0;
    next_check_us = clock_now_us() + CHECK_US;
    doorbell_open();
    work_until_told_to_go();
    request_announce_leaving();
    session_close();
    request_finish();
    return exit_status;
}

void helper_start(void)
{
    request_expect_helper();
    long result = helper_thread_start(session_open, helper_main);
    if (result == 0)
        return;
    (target.starts_tree ? message_say : message_debug)(
        "not profiling %s any further: it cannot have another thread: %s", target.name,
        message_cause(result));
    session_stop_sampling();
}

void helper_finish(enum wire_end_reason reason, int status, const struct scan_exit *exit)
{
    own_wait_begin();
    atomic_store(&end_reason, reason);
    atomic_store(&end_status, status);
    const struct scan_exit *none = NULL;
    atomic_compare_exchange_strong(&first_exit, &none, exit);
    atomic_fetch_add(&finishers, 1);
    uint32_t ticket = ticket_take(&finishes);
    doorbell_ring();
    ticket_wait(&finishes, ticket, exit ? leak_hunt_holds_exit : NULL);
    own_wait_end();
    message_flush();
}

void helper_wake(void)
{
    doorbell_ring();
}

void helper_catch_up(bool flushes)
{
    if (!session_is_sampling() || atomic_load(&finishers))
        return;
    if (flushes)
        atomic_store(&wants_flush, true);
    own_wait_begin();
    uint32_t ticket = ticket_take(&catch_ups);
    doorbell_ring();
    ticket_wait(&catch_ups, ticket, NULL);
    own_wait_end();
}

void helper_resume(void)
{
    atomic_fetch_sub(&finishers, 1);
    doorbell_ring();
}

bool helper_stop(bool for_good)
{
    return request_make((struct request){.kind = for_good ? REQUEST_STOP : REQUEST_PAUSE});
}

void helper_follow(long system_call, const long arguments[SYS_ARGUMENTS])
{
    request_make(
        (struct request){REQUEST_FOLLOW, .system_call = system_call, .arguments = arguments});
}

void helper_run(void (*work)(void *), void *context)
{
    request_make((struct request){REQUEST_RUN, .work = work, .context = context});
}

void helper_after_fork(void)
{
    helper_thread_after_fork();
    leak_hunt_after_fork();
    atomic_store(&first_exit, NULL);
    doorbell_after_fork();
    request_after_fork();
    atomic_store(&finishers, 0);
    finishes = (struct tickets){0};
    catch_ups = (struct tickets){0};
}
