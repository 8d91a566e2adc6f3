#include "sample/cpu.h"

#include "base/clock.h"
#include "base/drops.h"
#include "base/ring.h"
#include "unwind/module.h"

/* Threads share the ring, because samples come no faster than there are cores to take them. */
enum { RING_BYTES = 512 << 10 };

static struct ring samples;

bool cpu_init(void)
{
    cpu_timers_init();
    return ring_init(&samples, RING_BYTES);
}

void cpu_set_rate(uint32_t rate_hz)
{
    uint64_t period_us = rate_hz ? US_PER_SECOND / rate_hz : 0;
    uint64_t before_us = cpu_timers_period_us();
    if (before_us == period_us)
        return;
    python_stack_set_period(period_us);
    for (struct thread *thread = threads_first(); thread && !before_us; thread = thread->next) {
        if (atomic_load(&thread->state) == THREAD_RUNNING)
            cpu_claim_us(thread, clock_cpu_ns(clock_of_thread(thread->tid)));
    }
    cpu_timers_set_period(period_us);
}

bool cpu_is_sample(const siginfo_t *info)
{
    if (info->si_code == POLL_IN)
        return current_thread && info->si_fd == atomic_load(&current_thread->event_fd);
    return cpu_timer_sent(info);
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

static struct cpu_weight weigh_tick(struct thread *thread, const siginfo_t *info, uint64_t cpu_ns)
{
    uint32_t periods = 1 + (uint32_t)info->si_overrun;
    struct cpu_weight weight = {cpu_claim_us(thread, cpu_ns),
                                periods * atomic_load(&thread->pace.interval_us), periods};
    cpu_timer_keep_pace(thread, periods, cpu_ns);
    return weight;
}

/* A thread's event takes a period for each sample in user mode. The time that is left over was
 * spent in the kernel, and goes to the ticks that find the thread there. Those can be scarce, so
 * each takes its own time and a part of the rest. */
static struct cpu_weight weigh_beside_event(struct thread *thread, const siginfo_t *info,
                                            uint64_t period_ns, uint64_t cpu_ns)
{
    enum { PARTS = 2 };
    uint64_t claimed_ns = atomic_load(&thread->sampled_cpu_ns);
    uint64_t left_ns = cpu_ns - LESSER(cpu_ns, claimed_ns);
    uint64_t taken_ns = LESSER(left_ns, period_ns);
    uint32_t periods = 1;
    if (info->si_code == SI_TIMER) {
        periods += (uint32_t)info->si_overrun;
        left_ns -= taken_ns;
        taken_ns = LESSER(left_ns, periods * atomic_load(&thread->pace.interval_us) * NS_PER_US);
        taken_ns += (left_ns - taken_ns) / PARTS;
    }
    uint64_t taken_us = cpu_claim_us(thread, claimed_ns + taken_ns);
    return (struct cpu_weight){taken_us, taken_us, periods};
}

/* A signal that was blocked for long says nothing of where that time went. An event's signal does
 * not tell for how long, but only a mask can bring it at the end of a system call. A tick that
 * falls in the handler of such a signal arrives in the same place. */
static bool is_held_back(bool is_tick, uint32_t periods, const ucontext_t *context)
{
    static _Thread_local bool was_held_back;
    was_held_back =
        (!is_tick || periods > 1 || was_held_back) && context_is_leaving_mask_call(context);
    return was_held_back;
}

static struct cpu_weight weigh(struct thread *thread, const siginfo_t *info,
                               const ucontext_t *context)
{
    uint64_t period_ns = atomic_load(&thread->event_period_ns);
    bool is_tick = info->si_code == SI_TIMER;
    if (period_ns ? is_tick && !context_is_leaving_kernel(context) : !is_tick)
        return (struct cpu_weight){0};
    uint64_t cpu_ns = clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    struct cpu_weight weight = period_ns ? weigh_beside_event(thread, info, period_ns, cpu_ns)
                                         : weigh_tick(thread, info, cpu_ns);
    if (is_held_back(is_tick, weight.periods, context)) {
        weight.clock_us += is_tick ? cpu_claim_us(thread, cpu_ns) : 0;
        weight.periods = 0;
    }
    return weight;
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

static void queue_sample(const struct thread *thread, struct cpu_weight weight,
                         const struct trace *trace)
{
    uint64_t time_us = clock_now_us();
    size_t frames_bytes = trace->depth * sizeof *trace->frames;
    struct cpu_sample *sample = ring_reserve(&samples, (uint32_t)(sizeof *sample + frames_bytes));
    if (!sample) {
        drops_add(WIRE_DROP_RING_FULL, 1);
        return;
    }
    *sample = (struct cpu_sample){.time_us = time_us,
                                  .weight = weight,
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
    if (!thread || !cpu_timers_period_us() || atomic_load(&thread->timer) == NO_TIMER)
        return;
    /* A dropped sample's time is claimed too, or the next sample would be charged with it. */
    struct cpu_weight weight = weigh(thread, info, context);
    if (!weight.clock_us)
        return;
    const struct trace *trace = capture_trace(thread, context_before_handlers(context));
    if (ends_in_vdso(trace))
        atomic_store(&thread->reads_clock, true);
    queue_sample(thread, weight, trace);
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
