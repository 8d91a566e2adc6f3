/* One loop with a long wait and many very short ones. The long one is far easier to catch, and
 * must not be given the short ones' time. */
#include "wall/stopwatch.h"

enum { ROUNDS = 100, SHORT_SLEEPS_A_ROUND = 60 };

FRAME void work(int64_t duration_ns)
{
    burn(duration_ns);
}

FRAME void short_sleep(int64_t duration_ns)
{
    doze(duration_ns);
}

FRAME void long_sleep(int64_t duration_ns)
{
    doze(duration_ns);
}

int main(void)
{
    struct stopwatch whole = stopwatch_read();
    for (int round = 0; round < ROUNDS; round++) {
        for (int64_t left = around(SHORT_SLEEPS_A_ROUND); left > 0; left--) {
            MEASURE_WALL(work, around(40 * MICROSECOND_NS));
            MEASURE_WALL(short_sleep, around(20 * MICROSECOND_NS));
        }
        MEASURE_WALL(long_sleep, around(6 * MILLISECOND_NS));
    }
    stopwatch_report(__func__, whole);
}
