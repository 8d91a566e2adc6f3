/* Every 10 ms by the clock, it works for 1 ms and sleeps for the rest. */
#include "wall/stopwatch.h"

enum { PERIODS = 200, PERIOD_MS = 10 };

FRAME void rest_until(int64_t end_ns)
{
    struct timespec end = timespec_of(end_ns);
    CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == 0);
}

int main(void)
{
    struct stopwatch start = stopwatch_read();
    for (int64_t period = 1; period <= PERIODS; period++) {
        burn(MILLISECOND_NS);
        rest_until(start.elapsed_ns + period * PERIOD_MS * MILLISECOND_NS);
    }
    stopwatch_report("main", start);
}
