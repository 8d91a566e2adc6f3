/* Half of its work is in runs that start just after a tick and end before the next, as a woken
 * thread's do on a busy core. Prints their share. */
#include "cpu/perf_events.h"

enum { SHORT_RUNS = 6, AFTER_TICK_NS = 200 * MICROSECOND_NS };

static const int64_t run_ns = 3 * SECOND_NS;

FRAME void short_run(int64_t steps)
{
    for (int64_t step = 0; step < steps; step++)
        USE(step);
}

FRAME void long_run(int64_t steps)
{
    for (int64_t step = steps * SHORT_RUNS; step > 0; step--)
        USE(step);
}

int main(void)
{
    exit_without_perf_events();
    struct timespec tick;
    CHECK(clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0);
    int64_t steps = steps_in(tick.tv_nsec / 4);
    int64_t short_ns = 0;
    while (thread_cpu_ns() < run_ns) {
        int64_t before_ns = thread_cpu_ns();
        for (int i = 0; i < SHORT_RUNS; i++) {
            doze(tick.tv_nsec - clock_ns(CLOCK_MONOTONIC) % tick.tv_nsec + AFTER_TICK_NS);
            short_run(steps);
        }
        short_ns += thread_cpu_ns() - before_ns;
        long_run(steps);
    }
    printf("%f\n", (double)short_ns / (double)thread_cpu_ns());
}
