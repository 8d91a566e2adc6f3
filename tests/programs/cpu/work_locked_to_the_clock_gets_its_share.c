/* Never sleeps, and spends the first millisecond of every ten in one function. On a 250 Hz kernel,
 * ticks see only five points of that period. Exits 77 where perf events are not allowed. */
#include "cpu/perf_events.h"

INLINE void spin_while_in(int64_t first_ms, int64_t last_ms)
{
    for (int64_t ms = first_ms; ms >= first_ms && ms <= last_ms;)
        ms = clock_ns(CLOCK_MONOTONIC) / MILLISECOND_NS % 10;
}

FRAME void one_part(void)
{
    spin_while_in(0, 0);
}

FRAME void nine_parts(void)
{
    spin_while_in(1, 9);
}

int main(int count, char **arguments)
{
    CHECK(count == 2);
    exit_without_perf_events();
    int64_t one_part_ns = 0;
    while (thread_cpu_ns() < atoi(arguments[1]) * SECOND_NS) {
        int64_t before_ns = thread_cpu_ns();
        one_part();
        one_part_ns += thread_cpu_ns() - before_ns;
        nine_parts();
    }
    printf("%f\n", (double)one_part_ns / (double)thread_cpu_ns());
    return 0;
}
