/* Two threads share one core, so each spends about half its time queued. */
#include <sched.h>

#include "wall/stopwatch.h"

static const int64_t each_thread_ns = 250 * MILLISECOND_NS;

FRAME void contend(int64_t duration_ns)
{
    burn(duration_ns);
}

FRAME void *run_rival(void *unused)
{
    MEASURE_WALL(contend, each_thread_ns);
    return unused;
}

int main(void)
{
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET(sched_getcpu(), &one_core);
    CHECK(sched_setaffinity(0, sizeof one_core, &one_core) == 0);

    pthread_t rival;
    CHECK(pthread_create(&rival, NULL, run_rival, NULL) == 0);
    MEASURE_WALL(contend, each_thread_ns);
    CHECK(pthread_join(rival, NULL) == 0);
}
