/* What a profiling target needs to keep its shape under any optimiser, and to use time. */
#ifndef PROF_TESTS_TARGET_H
#define PROF_TESTS_TARGET_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define MICROSECOND_NS INT64_C(1000)
#define MILLISECOND_NS (1000 * MICROSECOND_NS)
#define SECOND_NS (1000 * MILLISECOND_NS)

/* A function that keeps its name and its own frame: not inlined, cloned or merged. */
#ifdef __clang__
#define FRAME static __attribute__((noinline, unused, disable_tail_calls))
#else
#define FRAME static __attribute__((noipa, unused, optimize("no-optimize-sibling-calls")))
#endif

/* Leaves no frame, even at -O0. */
#define INLINE static inline __attribute__((always_inline, unused))

/* Stops the compiler from leaving out the work or the allocation that gave this value. */
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")

#define LENGTH(array) (sizeof(array) / sizeof(array)[0])

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s (%m)\n", __FILE__, __LINE__, #condition);           \
            _exit(EXIT_FAILURE);                                                                   \
        }                                                                                          \
    } while (0)

INLINE int64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    CHECK(clock_gettime(clock, &now) == 0);
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

INLINE int64_t thread_cpu_ns(void)
{
    return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

INLINE struct timespec timespec_of(int64_t duration_ns)
{
    struct timespec duration = {duration_ns / SECOND_NS, duration_ns % SECOND_NS};
    return duration;
}

/* From half to one and a half times the mean, so that no loop falls in step with a sampler. */
INLINE int64_t around(int64_t mean)
{
    return mean / 2 + random() % mean;
}

#ifndef STEPS_BETWEEN_CLOCK_READS
#define STEPS_BETWEEN_CLOCK_READS 10000
#endif

/* Uses this much CPU time, most of it outside the kernel. It reads the clock with no helper, so
 * that a summary names it for every sample. */
FRAME void burn(int64_t duration_ns)
{
    int64_t end_ns = thread_cpu_ns() + duration_ns;
    struct timespec now;
    do {
        for (int step = 0; step < STEPS_BETWEEN_CLOCK_READS; step++)
            USE(step);
        CHECK(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) == 0);
    } while (now.tv_sec * SECOND_NS + now.tv_nsec < end_ns);
}

/* How many steps of an empty loop take this much CPU time: for work that reads no clock. */
FRAME int64_t steps_in(int64_t duration_ns)
{
    enum { TRIAL_STEPS = 10000000 };
    int64_t before_ns = thread_cpu_ns();
    for (int64_t step = 0; step < TRIAL_STEPS; step++)
        USE(step);
    return TRIAL_STEPS * duration_ns / (thread_cpu_ns() - before_ns);
}

/* The kernel's id for the calling thread's CPU time as the ticks have counted it. */
enum { THREAD_TICKS_CLOCK = -4 };
enum { OVER_A_PERIOD_NS = 12 * MILLISECOND_NS, TWO_TICKS_NS = 8 * MILLISECOND_NS };

/* Burns at least this long, which must be over two periods, and is sure to be sampled near its end.
 * A timer that is due fires only on a tick, and on a shared core a thread can run between the ticks
 * for a long while. It adds no frame. */
#define BURN_UNTIL_SAMPLED(duration_ns)                                                            \
    do {                                                                                           \
        burn((duration_ns)-OVER_A_PERIOD_NS);                                                      \
        int64_t due_ns = clock_ns(THREAD_TICKS_CLOCK);                                             \
        burn(OVER_A_PERIOD_NS);                                                                    \
        while (clock_ns(THREAD_TICKS_CLOCK) < due_ns + TWO_TICKS_NS)                               \
            burn(MILLISECOND_NS);                                                                  \
    } while (0)

FRAME void doze(int64_t duration_ns)
{
    struct timespec duration = timespec_of(duration_ns);
    CHECK(nanosleep(&duration, NULL) == 0);
}

#endif
