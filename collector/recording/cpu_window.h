/* Some of one thread's CPU samples, held until they can be scaled to its clock.
 * Each sample stands for a fixed time, which is unbiased but does not add up to what the thread
 * used. Scaling each alone would move time to whatever follows a long gap. */
#ifndef PROF_RECORDING_CPU_WINDOW_H
#define PROF_RECORDING_CPU_WINDOW_H

#include "profile/profile.h"

enum { CPU_WINDOW_SAMPLES = 16 };

/* Starts as all zeros. */
struct cpu_window {
    struct sample samples[CPU_WINDOW_SAMPLES]; /* With their nominal weights. */
    uint32_t count;
    uint32_t first_context; /* The labels of its first sample. */
    bool has_filled;        /* It follows a full window, so the thread is not a brief one. */
    int64_t clock_us;
    int64_t nominal_us;
};

/* clock_us is what the thread's clock gained since its last sample. */
void cpu_window_add(struct cpu_window *window, struct profile *profile, const struct sample *sample,
                    int64_t clock_us);

/* Shares the clock's time among the samples, and empties the window. */
void cpu_window_close(struct cpu_window *window, struct profile *profile);

#endif
