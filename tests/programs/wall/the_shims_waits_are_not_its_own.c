/* Never blocks by itself, but does all that makes the shim hold a thread up. A second thread sleeps
 * throughout, and a large heap makes the scan at exit slow. */
#include "prof.h"
#include "wall/stopwatch.h"

enum { FLUSHES = 300, BLOCKS = 100000, BLOCK_BYTES = 1024 };

static void *blocks[BLOCKS];

FRAME void *sleep_for_ever(void *unused)
{
    pause();
    return unused;
}

FRAME void flush_often(void)
{
    for (int i = 0; i < FLUSHES; i++)
        prof_flush();
}

int main(void)
{
    for (int i = 0; i < BLOCKS; i++)
        CHECK(blocks[i] = memset(malloc(BLOCK_BYTES), 1, BLOCK_BYTES));
    USE(blocks);
    prof_span_begin("flushing");
    MEASURE_WALL(flush_often);
    prof_span_end();

    pthread_t sleeper;
    int64_t began_ns = clock_ns(CLOCK_MONOTONIC);
    CHECK(pthread_create(&sleeper, NULL, sleep_for_ever, NULL) == 0);
    CHECK(pthread_setname_np(sleeper, "sleeper") == 0);
    burn(50 * MILLISECOND_NS);
    truth_add("sleeper", "elapsed_ns", clock_ns(CLOCK_MONOTONIC) - began_ns);
}
