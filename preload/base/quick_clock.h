/* clock_now_ns() at a third of the cost, for one thread that reads it often.
 * For a short while after each true reading it counts the processor's cycles instead. So a counter
 * that differs between cores, or changes its rate, is never off by more than that while. */
#ifndef PROF_BASE_QUICK_CLOCK_H
#define PROF_BASE_QUICK_CLOCK_H

#include <stdint.h>

#include "base/compiler.h"

enum { QUICK_CLOCK_TRUSTED_CYCLES = 1 << 16, QUICK_CLOCK_RATE_BITS = 24 };

/* Starts as all zeroes. */
struct quick_clock {
    uint64_t cycles; /* These two were read together. */
    uint64_t time_ns;
    uint64_t ns_per_cycle; /* With QUICK_CLOCK_RATE_BITS of fraction; 0 until it is measured. */
};

uint64_t quick_clock_read_true_ns(struct quick_clock *clock, uint64_t cycles);

PROF_INLINE uint64_t quick_clock_now_ns(struct quick_clock *clock)
{
    uint64_t cycles = __builtin_ia32_rdtsc();
    uint64_t passed = cycles - clock->cycles;
    if (likely(passed < QUICK_CLOCK_TRUSTED_CYCLES && clock->ns_per_cycle))
        return clock->time_ns + (passed * clock->ns_per_cycle >> QUICK_CLOCK_RATE_BITS);
    return quick_clock_read_true_ns(clock, cycles);
}

#endif
