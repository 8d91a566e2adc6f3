#include "sample/cpu_timer.h"

#include "base/clock.h"
#include "base/drops.h"
#include "base/hash.h"
#include "base/message.h"
#include "sample/cpu_signal.h"

enum { DENSE_FACTOR = 4, ENOUGH_LEAD_PERIODS = 4, MAX_LEAD_PERIODS = 8 };

static _Atomic uint64_t period_us;
static uint64_t tick_us;

void cpu_timers_init(void)
{
    struct timespec tick = {0};
    sys(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    tick_us = (uint64_t)tick.tv_nsec / NS_PER_US;
}

uint64_t cpu_timers_tick_us(void)
{
    return tick_us;
}

uint64_t cpu_timers_period_us(void)
{
    return atomic_load(&period_us);
}

bool cpu_timer_sent(const siginfo_t *info)
{
    return info->si_code == SI_TIMER && info->si_value.sival_ptr == &period_us;
}

static uint64_t interval_of(const struct thread *thread, uint64_t every_us)
{
    uint64_t wanted_us = atomic_load(&thread->pace.is_dense) ? every_us / DENSE_FACTOR : every_us;
    return every_us ? GREATER(wanted_us, tick_us) : 0;
}

/* The first expiry is random, so that threads shorter than an interval get their share. The period
 * can change between our read and our call, and then it is set again. */
static void set_timer(struct thread *thread)
{
    int timer = atomic_load(&thread->timer);
    for (uint64_t set_us = UINT64_MAX; timer != NO_TIMER && set_us != atomic_load(&period_us);) {
        set_us = atomic_load(&period_us);
        uint64_t interval_us = interval_of(thread, set_us);
        uint64_t seed = clock_now_us() + (uint64_t)thread->tid;
        struct itimerspec schedule = {
            .it_interval = clock_timespec(interval_us),
            .it_value = clock_timespec(interval_us ? 1 + random_next(&seed) % interval_us : 0),
        };
        atomic_store(&thread->pace.interval_us, interval_us);
        sys(SYS_timer_settime, timer, 0, &schedule, NULL);
    }
}

void cpu_timers_set_period(uint64_t every_us)
{
    atomic_store(&period_us, every_us);
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (atomic_load(&thread->state) == THREAD_RUNNING)
            set_timer(thread);
    }
}

/* Returns the timer, or -errno. */
static int create_timer(int tid, int number)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = number,
                             .sigev_value.sival_ptr = &period_us};
    int timer = NO_TIMER;
    event._sigev_un._tid = tid;
    long result = sys(SYS_timer_create, clock_of_thread_ticks(tid), &event, &timer);
    return result == 0 ? timer : (int)result;
}

static void report_no_timer(const struct thread *thread, int result)
{
    message_debug("no CPU timer for thread %d: %s", thread->tid, message_cause(result));
    drops_add(WIRE_DROP_NO_TIMER, 1);
}

/* Another thread may move the sampler meanwhile, and miss this timer. */
void cpu_start_thread(struct thread *thread)
{
    for (int number = 0; !target.is_sandboxed && number != cpu_signal();) {
        number = cpu_signal();
        cpu_stop_thread(thread);
        int timer = create_timer(thread->tid, number);
        if (timer < 0) {
            report_no_timer(thread, timer);
            return;
        }
        atomic_store(&thread->timer, timer);
        if (atomic_load(&period_us))
            set_timer(thread);
    }
}

void cpu_stop_thread(struct thread *thread)
{
    int timer = atomic_exchange(&thread->timer, NO_TIMER);
    if (timer != NO_TIMER && !target.is_sandboxed)
        sys(SYS_timer_delete, timer);
}

/* Whoever takes a timer out of its record deletes it. The thread may be ending. */
static void replace_timer(struct thread *thread)
{
    int old = atomic_load(&thread->timer);
    if (old == NO_TIMER)
        return;
    int timer = create_timer(thread->tid, cpu_signal());
    bool is_replaced =
        atomic_compare_exchange_strong(&thread->timer, &old, timer < 0 ? NO_TIMER : timer);
    if (is_replaced || timer >= 0)
        sys(SYS_timer_delete, is_replaced ? old : timer);
    if (is_replaced && timer == -EAGAIN)
        report_no_timer(thread, timer);
    if (is_replaced)
        set_timer(thread);
}

void cpu_replace_timers(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        replace_timer(thread);
}

static void set_dense(struct thread *thread, bool is_dense)
{
    atomic_store(&thread->pace.is_dense, is_dense);
    if (interval_of(thread, atomic_load(&period_us)) != atomic_load(&thread->pace.interval_us))
        set_timer(thread);
}

void cpu_timer_set_dense(struct thread *thread)
{
    set_dense(thread, true);
}

void cpu_timer_keep_pace(struct thread *thread, uint32_t periods, uint64_t cpu_ns)
{
    struct thread_pace *pace = &thread->pace;
    int64_t every_us = (int64_t)atomic_load(&period_us);
    int64_t limit_us = MAX_LEAD_PERIODS * every_us;
    int64_t lead_us =
        pace->lead_us + periods * every_us - (int64_t)(cpu_ns - pace->cpu_ns) / NS_PER_US;
    pace->cpu_ns = cpu_ns;
    pace->lead_us = LESSER(GREATER(lead_us, -limit_us), limit_us);
    if (lead_us < 0 || lead_us >= ENOUGH_LEAD_PERIODS * every_us)
        set_dense(thread, lead_us < 0);
}
