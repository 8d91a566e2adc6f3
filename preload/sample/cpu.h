/* The CPU sampler: what a thread does with the signal of its timer or its event. */
#ifndef PROF_SAMPLE_CPU_H
#define PROF_SAMPLE_CPU_H

#include <signal.h>

#include "sample/cpu_timer.h"

/* Readers scale what a thread's samples stand for, so that it adds up to what its clock gained. */
struct cpu_weight {
    uint64_t clock_us; /* Since its last sample. */
    uint64_t nominal_us;
    uint32_t periods; /* More than one after a long system call; 0 if its place is unknown. */
};

struct cpu_sample {
    uint64_t time_us;
    struct cpu_weight weight;
    uint32_t thread_id;
    uint32_t depth;
    bool cut;
    struct labels labels;
    uint64_t frames[];
};

bool cpu_init(void);

/* For every thread, now and later. 0 stops sampling. */
void cpu_set_rate(uint32_t rate_hz);

bool cpu_is_sample(const siginfo_t *info);

/* For the signal handler. */
void cpu_take_sample(const siginfo_t *info, const ucontext_t *context);

/* Claims the thread's CPU time up to this reading of its clock that no record has covered. */
uint64_t cpu_claim_us(struct thread *thread, uint64_t cpu_ns);

/* For the helper: the oldest sample, or NULL. Borrowed until cpu_samples_pop(). */
const struct cpu_sample *cpu_samples_peek(void);
void cpu_samples_pop(void);

void cpu_after_fork(void);

#endif
