/* A run of seconds on three threads, one of which keeps stopping to sleep. */
#include <sys/resource.h>

#include "truth.h"

/* What a thread runs after its last sample is unsampled. That is up to 50 ms on a shared core,
 * however long the run. */
static const int64_t each_thread_ns = 2 * SECOND_NS;

FRAME void *work_steadily(void *unused)
{
    burn(each_thread_ns);
    return unused;
}

FRAME void *work_in_bursts(void *unused)
{
    while (thread_cpu_ns() < each_thread_ns) {
        burn(around(5 * MILLISECOND_NS));
        doze(around(MILLISECOND_NS));
    }
    return unused;
}

static int64_t nanoseconds_of(struct timeval time)
{
    return time.tv_sec * SECOND_NS + time.tv_usec * MICROSECOND_NS;
}

int main(void)
{
    pthread_t steady;
    pthread_t bursty;
    CHECK(pthread_create(&steady, NULL, work_steadily, NULL) == 0);
    CHECK(pthread_create(&bursty, NULL, work_in_bursts, NULL) == 0);
    work_steadily(NULL);
    CHECK(pthread_join(steady, NULL) == 0);
    CHECK(pthread_join(bursty, NULL) == 0);

    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    truth_add("process", "cpu_ns", nanoseconds_of(usage.ru_utime) + nanoseconds_of(usage.ru_stime));
}
