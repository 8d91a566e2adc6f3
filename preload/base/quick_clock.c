#include "base/quick_clock.h"

#include "base/clock.h"

/* The rate is measured between two readings that were not interrupted, about this far apart. */
enum { READING_MAX_CYCLES = 1 << 10, MEASURE_MIN_CYCLES = 1 << 22, MEASURE_MAX_CYCLES = 1 << 30 };

uint64_t quick_clock_read_true_ns(struct quick_clock *clock, uint64_t cycles)
{
    uint64_t now_ns = clock_now_ns();
    if (!clock->ns_per_cycle) {
        uint64_t passed = cycles - clock->cycles;
        if (passed < MEASURE_MIN_CYCLES || __builtin_ia32_rdtsc() - cycles > READING_MAX_CYCLES)
            return now_ns;
        if (passed < MEASURE_MAX_CYCLES)
            clock->ns_per_cycle = ((now_ns - clock->time_ns) << QUICK_CLOCK_RATE_BITS) / passed;
    }
    clock->cycles = cycles;
    clock->time_ns = now_ns;
    return now_ns;
}
