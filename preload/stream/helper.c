#include "stream/helper.h"

#include <signal.h>
#include <sys/signalfd.h>

#include "base/clock.h"
#include "base/message.h"
#include "base/notes.h"
#include "base/peek.h"
#include "sample/heap.h"
#include "stream/helper_thread.h"
#include "stream/leak_hunt.h"
#include "stream/outputs.h"
#include "stream/session.h"
#include "stream/task_status.h"
#include "stream/ticket.h"

enum {
    /* glibc reserves this signal and sends it only to threads that it knows, so reading it from a
     * signalfd takes nothing that was meant for the target. */
    WAKE_SIGNAL = __SIGRTMIN + 1,

    MAX_NAP_US = 50 * US_PER_MS, /* While sampling, sockets are seen to about this often. */
    LISTEN_AFTER_US = 50 * US_PER_MS,
    CHECK_US = US_PER_SECOND,
    RECHECK_US = 20 * US_PER_MS
};

enum request_kind { REQUEST_RUN, REQUEST_FOLLOW, REQUEST_PAUSE, REQUEST_STOP };

/* Changes whenever there is something for the helper to do. */
static _Atomic uint32_t doorbell;
static _Atomic bool polling;
static _Atomic bool leaving;

/* Any number of threads can be ending the stream, and none may wait for another. */
static _Atomic uint32_t finishers;
static struct tickets finishes;
static _Atomic int end_reason;
static _Atomic int end_status;
static const struct scan_exit *_Atomic first_exit; /* On the stack of a thread that is exiting. */

static struct tickets catch_ups;
static _Atomic bool wants_flush;

/* The other requests come one at a time. */
static _Atomic uint32_t requester_lock;
static _Atomic uint32_t request_pending;
static struct request {
    enum request_kind kind;
    long system_call;
    const long *arguments;
    void (*work)(void *);
    void *context;
} request;

static uint64_t next_check_us;
static uint64_t served_us;
static unsigned failed_checks;

static void ring_doorbell(void)
{
    atomic_fetch_add(&doorbell, 1);
    if (atomic_load(&polling))
        sys(SYS_tgkill, target.pid, helper_thread_id(), WAKE_SIGNAL);
    sys_futex_wake(&doorbell);
}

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
static bool serve_request(void)
{
    const long *argument = request.arguments;
    switch (request.kind) {
    case REQUEST_RUN:
        request.work(request.context);
        return true;
    case REQUEST_FOLLOW:
        failed_checks = 0;
        if (sys(request.system_call, argument[0], argument[1], argument[2], argument[3],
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

/* A difference must last: a hook may be just about to pass the change on. */
static bool may_go_on(uint64_t now_us)
{
    enum { CHECKS_TO_FAIL = 5 };
    if (now_us < next_check_us)
        return true;
    if (task_status_helper_is_alone()) {
        session_finish(WIRE_END_EXIT, 0);
        return false;
    }
    failed_checks = task_status_privileges_match() ? 0 : failed_checks + 1;
    next_check_us = now_us + (failed_checks ? RECHECK_US : CHECK_US);
    if (failed_checks < CHECKS_TO_FAIL)
        return true;
    stop_over_privileges();
    return false;
}

/* A signalfd that is being polled wakes its thread for every signal in the process, samples too.
 * So it is polled only in standby, where it lets the helper sleep until it is needed. */
static void wait_for_work(uint32_t rung, uint64_t deadline_us, int *wake_fd)
{
    uint64_t now_us = clock_now_us();
    uint64_t timeout_us =
        deadline_us == SYS_FOREVER ? SYS_FOREVER : deadline_us - LESSER(deadline_us, now_us);
    uint64_t wake_set = sys_signal_bit(WAKE_SIGNAL);
    if (!session_is_sampling() && *wake_fd < 0)
        *wake_fd = (int)sys(SYS_signalfd4, -1, &wake_set, sizeof wake_set, SFD_NONBLOCK);
    if (session_is_sampling() || *wake_fd < 0) {
        timeout_us = LESSER(timeout_us, MAX_NAP_US);
        sys_futex_wait(&doorbell, rung, timeout_us);
        if (now_us + timeout_us >= served_us + MAX_NAP_US / 2) {
            served_us = now_us + timeout_us;
            outputs_serve(-1, 0);
        }
        return;
    }
    struct signalfd_siginfo signal;
    atomic_store(&polling, true);
    outputs_serve(*wake_fd, atomic_load(&doorbell) == rung ? timeout_us : 0);
    atomic_store(&polling, false);
    while (sys(SYS_read, *wake_fd, &signal, sizeof signal) > 0)
        continue;
}

/* Nothing is written between the end and the exit, which would tear it. */
static void stay_finished(uint32_t rung)
{
    uint32_t ticket = ticket_due(&finishes);
    if (ticket) {
        const struct scan_exit *exit = atomic_exchange(&first_exit, NULL);
        struct scan_exit copy;
        if (exit && peek(&copy, (uintptr_t)exit, sizeof copy))
            leak_hunt_at_exit(&copy);
        session_finish(atomic_load(&end_reason), atomic_load(&end_status));
        outputs_set_listening(false);
        ticket_serve(&finishes, ticket);
    }
    sys_futex_wait(&doorbell, rung, SYS_FOREVER);
}

static bool is_needed(void)
{
    return atomic_load(&request_pending) || atomic_load(&finishers);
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

static void helper_main(void)
{
    int wake_fd = -1;
    bool going_on = true;
    bool finished = false;
    failed_checks = 0;
    next_check_us = clock_now_us() + CHECK_US;
    /* A socket costs a brief process more than all of its samples, and nobody could attach. */
    uint64_t listen_us = target.starts_tree ? 0 : target.start_us + LISTEN_AFTER_US;
    while (going_on) {
        uint32_t rung = atomic_load(&doorbell);
        bool has_request = atomic_load(&request_pending);
        if (!finished && listen_us != SYS_FOREVER && (has_request || clock_now_us() >= listen_us)) {
            outputs_set_listening(true);
            listen_us = SYS_FOREVER;
        }
        if (has_request) {
            going_on = serve_request();
            if (going_on) {
                atomic_store(&request_pending, 0);
                sys_futex_wake(&request_pending);
            }
        } else if (atomic_load(&finishers)) {
            finished = true;
            stay_finished(rung);
        } else if ((going_on = may_go_on(clock_now_us()))) {
            if (finished)
                outputs_set_listening(true);
            finished = false;
            uint64_t deadline_us = step();
            deadline_us = LESSER(deadline_us, listen_us);
            if (leak_hunt_serve(is_needed))
                continue;
            wait_for_work(rung, failed_checks ? LESSER(deadline_us, next_check_us) : deadline_us,
                          &wake_fd);
        }
    }
    atomic_store(&leaving, true);
    session_close();
    atomic_store(&request_pending, 0);
    sys_futex_wake(&request_pending);
}

void helper_start(void)
{
    atomic_store(&leaving, false);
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
    atomic_store(&end_reason, reason);
    atomic_store(&end_status, status);
    const struct scan_exit *none = NULL;
    atomic_compare_exchange_strong(&first_exit, &none, exit);
    atomic_fetch_add(&finishers, 1);
    uint32_t ticket = ticket_take(&finishes);
    ring_doorbell();
    ticket_wait(&finishes, ticket, exit ? leak_hunt_holds_exit : NULL);
}

void helper_wake(void)
{
    ring_doorbell();
}

void helper_catch_up(bool flushes)
{
    if (!session_is_sampling() || atomic_load(&finishers))
        return;
    if (flushes)
        atomic_store(&wants_flush, true);
    uint32_t ticket = ticket_take(&catch_ups);
    ring_doorbell();
    ticket_wait(&catch_ups, ticket, NULL);
}

void helper_resume(void)
{
    atomic_fetch_sub(&finishers, 1);
    ring_doorbell();
}

static bool ask(struct request asked)
{
    uint64_t mask = sys_block_signals();
    while (atomic_exchange(&requester_lock, 1))
        sys_futex_wait(&requester_lock, 1, SYS_FOREVER);
    bool has_helper = helper_thread_id() != 0;
    if (has_helper) {
        request = asked;
        atomic_store(&request_pending, 1);
        ring_doorbell();
        while (atomic_load(&request_pending) && helper_thread_id())
            sys_futex_wait(&request_pending, 1, MAX_NAP_US);
        atomic_store(&request_pending, 0);
        if (atomic_load(&leaving))
            helper_thread_join();
    }
    atomic_store(&requester_lock, 0);
    sys_futex_wake(&requester_lock);
    sys_restore_mask(mask);
    return has_helper;
}

bool helper_stop(bool for_good)
{
    return ask((struct request){.kind = for_good ? REQUEST_STOP : REQUEST_PAUSE});
}

void helper_follow(long system_call, const long arguments[SYS_ARGUMENTS])
{
    ask((struct request){REQUEST_FOLLOW, .system_call = system_call, .arguments = arguments});
}

void helper_run(void (*work)(void *), void *context)
{
    ask((struct request){REQUEST_RUN, .work = work, .context = context});
}

void helper_after_fork(void)
{
    helper_thread_after_fork();
    leak_hunt_after_fork();
    atomic_store(&first_exit, NULL);
    atomic_store(&polling, false);
    atomic_store(&finishers, 0);
    finishes = (struct tickets){0};
    catch_ups = (struct tickets){0};
    atomic_store(&requester_lock, 0);
    atomic_store(&request_pending, 0);
}
