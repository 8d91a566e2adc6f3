#include "sample/cpu.h"

#include "base/clock.h"
#include "base/drops.h"
#include "base/hash.h"
#include "base/message.h"
#include "base/ring.h"
#include "unwind/module.h"

/* Threads share the ring, because samples come no faster than there are cores to take them. */
enum { RING_BYTES = 512 << 10 };

static struct ring samples;
static _Atomic uint64_t period_us;

bool cpu_init(void)
{
    return ring_init(&samples, RING_BYTES);
}

/* The first expiry is random, so that threads shorter than a period get their share of samples. */
static void set_timer(int timer, uint64_t every_us)
{
    uint64_t seed = clock_now_us() + (uint64_t)timer;
    struct itimerspec schedule = {
        .it_interval = clock_timespec(every_us),
        .it_value = clock_timespec(every_us ? 1 + random_next(&seed) % every_us : 0),
    };
    sys(SYS_timer_settime, timer, 0, &schedule, NULL);
}

void cpu_set_rate(uint32_t rate_hz)
{
    uint64_t every_us = rate_hz ? US_PER_SECOND / rate_hz : 0;
    uint64_t before_us = atomic_exchange(&period_us, every_us);
    if (before_us == every_us)
        return;
    python_stack_set_period(every_us);
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        int timer = atomic_load(&thread->timer);
        if (atomic_load(&thread->state) != THREAD_RUNNING)
            continue;
        if (!before_us)
            cpu_claim_us(thread, clock_cpu_ns(clock_of_thread(thread->tid)));
        if (timer != NO_TIMER)
            set_timer(timer, every_us);
    }
}

void cpu_start_thread(struct thread *thread)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = CPU_SIGNAL,
                             .sigev_value.sival_ptr = &samples};
    int timer = NO_TIMER;
    if (target.is_sandboxed)
        return;
    cpu_stop_thread(thread);
    event._sigev_un._tid = thread->tid;
    long result = sys(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer);
    if (result != 0) {
        message_debug("no CPU timer for thread %d: %s", thread->tid, message_cause(result));
        drops_add(WIRE_DROP_NO_TIMER, 1);
        return;
    }
    atomic_store(&thread->timer, timer);
    /* The helper may change the rate, and set this timer, between our read and our call. */
    for (uint64_t set_us = 0; set_us != atomic_load(&period_us);) {
        set_us = atomic_load(&period_us);
        set_timer(timer, set_us);
    }
}

void cpu_stop_thread(struct thread *thread)
{
    int timer = atomic_exchange(&thread->timer, NO_TIMER);
    if (timer != NO_TIMER && !target.is_sandboxed)
        sys(SYS_timer_delete, timer);
}

bool cpu_signal_is_ours(const siginfo_t *info)
{
    if (info->si_code == POLL_IN)
        return current_thread && info->si_fd == atomic_load(&current_thread->event_fd);
    return info->si_code == SI_TIMER && info->si_value.sival_ptr == &samples;
}

uint64_t cpu_claim_us(struct thread *thread, uint64_t cpu_ns)
{
    uint64_t claimed_ns = atomic_load(&thread->sampled_cpu_ns);
    while (claimed_ns < cpu_ns) {
        if (atomic_compare_exchange_weak(&thread->sampled_cpu_ns, &claimed_ns, cpu_ns))
            return cpu_ns / NS_PER_US - claimed_ns / NS_PER_US;
    }
    return 0;
}

/* A thread's event takes a period for each sample in user mode. The periods that are left over
 * ended in the kernel, and go to the next tick that finds the thread there. */
static uint64_t claim_for_sample(struct thread *thread, const siginfo_t *info,
                                 const ucontext_t *context)
{
    uint64_t period_ns = atomic_load(&thread->event_period_ns);
    bool is_tick = info->si_code == SI_TIMER;
    if (period_ns && is_tick && !context_is_leaving_kernel(context))
        return 0;
    uint64_t cpu_ns = clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t claimed_ns = atomic_load(&thread->sampled_cpu_ns);
    if (period_ns && cpu_ns > claimed_ns)
        cpu_ns = is_tick ? cpu_ns - (cpu_ns - claimed_ns) % period_ns
                         : LESSER(cpu_ns, claimed_ns + period_ns);
    /* A long system call delays the signal to its end. If that sample took all the time up to
     * then, the call would gain half a period from what ran before it, and the next sample would
     * fall short by as much. */
    uint64_t timer_ns = atomic_load(&period_us) * NS_PER_US;
    if (!period_ns && timer_ns && cpu_ns > claimed_ns + timer_ns &&
        context_is_leaving_kernel(context))
        cpu_ns -= (cpu_ns - claimed_ns) % timer_ns;
    return cpu_claim_us(thread, cpu_ns);
}

static const struct trace *capture_trace(struct thread *thread, const ucontext_t *context)
{
    struct walk *walk = &thread->cpu_walk;
    /* No report will show this sample, so it needs no stack. */
    if (target.settings.mode == SETTINGS_MODE_SPANS && !thread->labels.span_depth) {
        walk->trace.depth = 0;
        walk->trace.cut = true;
        return &walk->trace;
    }
    walk->hide_shim_callees = inside_shim;
    registers_from_context(&walk->registers, context);
    thread_aim_walk(thread, walk);
    struct python_stack *script =
        thread_read_python(thread, walk->registers.value[REGISTER_SP], false);
    walk_stack(walk);
    if (script)
        python_stack_weave(script, &walk->trace);
    return &walk->trace;
}

static bool ends_in_vdso(const struct trace *trace)
{
    const struct module *module =
        trace->depth ? module_by_id(frame_module_id(trace->frames[0])) : NULL;
    return module && (module->flags & WIRE_MODULE_VDSO);
}

static void queue_sample(const struct thread *thread, uint64_t cpu_us, const struct trace *trace)
{
    uint64_t time_us = clock_now_us();
    size_t frames_bytes = trace->depth * sizeof *trace->frames;
    struct cpu_sample *sample = ring_reserve(&samples, (uint32_t)(sizeof *sample + frames_bytes));
    if (!sample) {
        drops_add(WIRE_DROP_RING_FULL, 1);
        return;
    }
    *sample = (struct cpu_sample){.time_us = time_us,
                                  .cpu_us = cpu_us,
                                  .thread_id = thread->id,
                                  .depth = trace->depth,
                                  .cut = trace->cut,
                                  .labels = thread->labels};
    memcpy(sample->frames, trace->frames, frames_bytes);
    ring_commit(sample);
}

void cpu_take_sample(const siginfo_t *info, const ucontext_t *context)
{
    struct thread *thread = current_thread;
    if (!thread || !atomic_load(&period_us) || atomic_load(&thread->timer) == NO_TIMER)
        return;
    /* A dropped sample's time is claimed too, or the next sample would be charged with it. */
    uint64_t cpu_us = claim_for_sample(thread, info, context);
    if (!cpu_us)
        return;
    const struct trace *trace = capture_trace(thread, context);
    if (ends_in_vdso(trace))
        atomic_store(&thread->reads_clock, true);
    queue_sample(thread, cpu_us, trace);
}

const struct cpu_sample *cpu_samples_peek(void)
{
    return ring_peek(&samples);
}

void cpu_samples_pop(void)
{
    ring_pop(&samples);
}

void cpu_after_fork(void)
{
    ring_reset(&samples);
}
