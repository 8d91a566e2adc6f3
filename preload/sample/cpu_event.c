#include "sample/cpu_event.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>

#include "base/clock.h"
#include "base/message.h"
#include "base/sys.h"
#include "sample/cpu.h"
#include "sample/cpu_signal.h"
#include "sample/thread_files.h"

enum {
    REVIEW_US = 40 * US_PER_MS,
    SETTLED_REVIEW_US = 500 * US_PER_MS,
    KEPT_US = 4 * US_PER_SECOND,
    MIN_BUSY_SHARE = 16, /* One part in this of the time: it may be sharing a core. */
    /* For each second of CPU time. An event adds a few microseconds to every sleep. */
    MAX_SLEEPS_READING_CLOCK = 400,
    MAX_SLEEPS_MISSING_TICKS = 4000,
    MAX_EVENTS = 64,
    MIN_AGE_US = 100 * US_PER_MS, /* Opening the machine's first event is slow. */
    /* A round period is made this much shorter, so that it drifts against the target's. */
    ROUND_US = 50,
    DRIFT_NS_PER_US = 13
};

static bool is_allowed;
static _Atomic unsigned open_count;

void cpu_event_allow(bool is_unfiltered)
{
    is_allowed = is_unfiltered;
    open_count = 0;
}

bool cpu_events_are_open(void)
{
    return atomic_load(&open_count) > 0;
}

void cpu_events_close_all(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        cpu_event_close(thread);
}

/* It overflows only in user mode, so like the timer it interrupts no system call. */
static void open_event(struct thread *thread, uint64_t period_us)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period_us * (NS_PER_US - (period_us % ROUND_US ? 0 : DRIFT_NS_PER_US)),
        .exclude_kernel = true,
        .exclude_hv = true};
    struct f_owner_ex owner = {F_OWNER_TID, thread->tid};
    int fd = (int)sys(SYS_perf_event_open, &event, thread->tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0 && fd != -ESRCH) {
        message_debug("sampling only on the kernel's tick: no perf event: %s", message_cause(fd));
        is_allowed = false;
    }
    if (fd < 0)
        return;
    /* Counted before the signal is read, so that a thread that moves the sampler sees it. */
    thread->watch.has_event = true;
    open_count++;
    atomic_store(&thread->event_fd, fd);
    atomic_store(&thread->event_period_ns, event.sample_period);
    if (sys(SYS_fcntl, fd, F_SETOWN_EX, &owner) != 0 ||
        sys(SYS_fcntl, fd, F_SETSIG, cpu_signal()) != 0 ||
        sys(SYS_fcntl, fd, F_SETFL, O_ASYNC) != 0)
        cpu_event_close(thread);
    else
        cpu_timer_set_dense(thread);
}

void cpu_event_close(struct thread *thread)
{
    if (!thread->watch.has_event)
        return;
    atomic_store(&thread->event_period_ns, 0);
    sys(SYS_close, atomic_load(&thread->event_fd));
    thread->watch.has_event = false;
    open_count--;
}

/* On a busy core a woken thread often starts just after a tick, and sleeps again before the next.
 * The ticks then see only its long runs, such as a spin, and these get the time of the rest. */
static bool misses_ticks(struct thread *thread)
{
    enum { DEVIATIONS = 3, LEAST_PART = 4, MEMORY_US = 4 * US_PER_SECOND };
    struct thread_watch *watch = &thread->watch;
    uint64_t cpu_ns = clock_cpu_ns(clock_of_thread(thread->tid));
    uint64_t ticks_ns = clock_cpu_ns(clock_of_thread_ticks(thread->tid));
    if (cpu_ns < watch->compared_cpu_ns || ticks_ns < watch->compared_ticks_ns)
        return false;
    uint64_t cpu_us = (cpu_ns - watch->compared_cpu_ns) / NS_PER_US;
    uint64_t ticks_us = (ticks_ns - watch->compared_ticks_ns) / NS_PER_US;
    if (cpu_us > MEMORY_US) {
        watch->compared_cpu_ns += cpu_us / 2 * NS_PER_US;
        watch->compared_ticks_ns += ticks_us / 2 * NS_PER_US;
    }
    uint64_t missed_us = cpu_us - LESSER(cpu_us, ticks_us);
    return missed_us * LEAST_PART > cpu_us &&
           missed_us / DEVIATIONS / DEVIATIONS > cpu_us * cpu_timers_tick_us() / missed_us;
}

/* An idle thread costs no system call. */
static bool deserves_event(struct thread *thread, uint64_t period_us, uint64_t elapsed_us)
{
    struct thread_watch *watch = &thread->watch;
    uint64_t sampled_ns = atomic_load(&thread->sampled_cpu_ns);
    uint64_t busy_us = (sampled_ns - watch->reviewed_cpu_ns) / NS_PER_US;
    uint64_t sleeps_before = watch->reviewed_sleeps;
    watch->reviewed_cpu_ns = sampled_ns;
    if (period_us < cpu_timers_tick_us())
        return busy_us > 0;
    if (!busy_us)
        return false;
    bool may_keep_time =
        atomic_load(&thread->reads_clock) && busy_us * MIN_BUSY_SHARE >= elapsed_us;
    uint64_t most_sleeps = misses_ticks(thread) ? MAX_SLEEPS_MISSING_TICKS
                           : may_keep_time      ? MAX_SLEEPS_READING_CLOCK
                                                : 0;
    return most_sleeps && thread_files_read_sleeps(thread, &watch->reviewed_sleeps) &&
           (watch->reviewed_sleeps - sleeps_before) * US_PER_SECOND <= most_sleeps * busy_us;
}

/* An event's real-time signals queue up while they are blocked, until a review closes it. Were the
 * queue to overflow, the kernel would send SIGIO, which kills. */
static bool has_signal_room(const struct thread *thread, uint32_t rate_hz)
{
    enum { SPARE_SIGNALS = 1024, QUEUED_SECONDS = 2 };
    uint64_t room = 0;
    return cpu_signal() != CPU_SIGNAL_RESERVED ||
           (thread_files_read_signal_room(thread, &room) &&
            room >= SPARE_SIGNALS + (uint64_t)QUEUED_SECONDS * rate_hz);
}

void cpu_event_review(struct thread *thread, uint32_t rate_hz, uint64_t now_us)
{
    struct thread_watch *watch = &thread->watch;
    if (!is_allowed || !rate_hz || atomic_load(&thread->timer) == NO_TIMER) {
        cpu_event_close(thread);
        return;
    }
    uint64_t period_us = US_PER_SECOND / rate_hz;
    uint64_t since_us = GREATER(watch->reviewed_us, thread->start_us);
    bool is_settled = watch->has_event || (period_us >= cpu_timers_tick_us() &&
                                           now_us > thread->start_us + SETTLED_REVIEW_US);
    if (now_us < since_us + (is_settled ? SETTLED_REVIEW_US : REVIEW_US))
        return;
    watch->reviewed_us = now_us;

    if (deserves_event(thread, period_us, now_us - since_us))
        watch->deserved_us = now_us;
    /* A pool's threads work in bursts, and each burst would otherwise start without its event. */
    uint64_t kept_us = watch->has_event && period_us >= cpu_timers_tick_us() ? KEPT_US : 0;
    if (now_us > watch->deserved_us + kept_us || !has_signal_room(thread, rate_hz))
        cpu_event_close(thread);
    else if (!watch->has_event && open_count < MAX_EVENTS &&
             (period_us < cpu_timers_tick_us() || now_us - thread->start_us >= MIN_AGE_US))
        open_event(thread, period_us);
}
