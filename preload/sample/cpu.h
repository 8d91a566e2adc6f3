/* The CPU sampler: a timer on each thread's CPU clock, and what its signal does.
 * Such a timer fires only as the thread returns to user mode, so it interrupts no system call. */
#ifndef PROF_SAMPLE_CPU_H
#define PROF_SAMPLE_CPU_H

#include <signal.h>

#include "sample/thread.h"

/* It is ignored by default, so one that is still pending after exec kills nothing. */
enum { CPU_SIGNAL = SIGURG };

struct cpu_sample {
    uint64_t time_us;
    uint64_t cpu_us;
    uint32_t thread_id;
    uint32_t depth;
    bool cut;
    struct labels labels;
    uint64_t frames[];
};

bool cpu_init(void);

/* For every thread, now and later. 0 stops sampling. */
void cpu_set_rate(uint32_t rate_hz);

/* A thread calls these about itself. */
void cpu_start_thread(struct thread *thread);
void cpu_stop_thread(struct thread *thread);

bool cpu_signal_is_ours(const siginfo_t *info);

/* For the signal handler. */
void cpu_take_sample(const siginfo_t *info, const ucontext_t *context);

/* Claims the thread's CPU time up to this reading of its clock that no record has covered. */
uint64_t cpu_claim_us(struct thread *thread, uint64_t cpu_ns);

/* For the helper: the oldest sample, or NULL. Borrowed until cpu_samples_pop(). */
const struct cpu_sample *cpu_samples_peek(void);
void cpu_samples_pop(void);

void cpu_after_fork(void);

#endif
