/* Work broken by sleeps of some tens of microseconds, which a sampler seldom sees whole. */
#include "wall/stopwatch.h"

enum { ROUNDS = 3000 };

FRAME void work(int64_t duration_ns)
{
    burn(duration_ns);
}

FRAME void short_sleep(int64_t duration_ns)
{
    doze(duration_ns);
}

int main(void)
{
    struct stopwatch whole = stopwatch_read();
    for (int round = 0; round < ROUNDS; round++) {
        MEASURE_WALL(work, around(250 * MICROSECOND_NS));
        MEASURE_WALL(short_sleep, around(20 * MICROSECOND_NS));
    }
    stopwatch_report(__func__, whole);
}
