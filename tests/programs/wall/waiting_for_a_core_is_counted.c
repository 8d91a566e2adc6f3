/* Two threads share one core, so each spends about half its time queued. */
#include "wall/one_core.h"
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
    stay_on_one_core();

    pthread_t rival;
    CHECK(pthread_create(&rival, NULL, run_rival, NULL) == 0);
    MEASURE_WALL(contend, each_thread_ns);
    CHECK(pthread_join(rival, NULL) == 0);
}
