/* Work, and two waits that each outlast the time between samples. */
#include <poll.h>

#include "wall/stopwatch.h"

enum { ROUNDS = 20, POLL_MS = 15 };

FRAME void work(int64_t duration_ns)
{
    burn(duration_ns);
}

FRAME void long_sleep(int64_t duration_ns)
{
    doze(duration_ns);
}

FRAME void long_poll(int64_t duration_ms)
{
    CHECK(poll(NULL, 0, (int)duration_ms) == 0);
}

int main(void)
{
    struct stopwatch whole = stopwatch_read();
    for (int round = 0; round < ROUNDS; round++) {
        MEASURE_WALL(work, around(10 * MILLISECOND_NS));
        MEASURE_WALL(long_sleep, around(35 * MILLISECOND_NS));
        MEASURE_WALL(long_poll, around(POLL_MS));
    }
    stopwatch_report(__func__, whole);
}
