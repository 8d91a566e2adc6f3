/* Splits a thread's elapsed time as the kernel accounts it: running, queued for a core, and
 * blocked, which is the rest. */
#ifndef PROF_TESTS_WALL_STOPWATCH_H
#define PROF_TESTS_WALL_STOPWATCH_H

#include <fcntl.h>

#include "truth.h"

struct stopwatch {
    int64_t elapsed_ns;
    int64_t cpu_ns;
    int64_t queued_ns;
};

static __thread int schedstat = -1;

/* For a thread that is about to end. */
FRAME void stopwatch_close(void)
{
    close(schedstat);
}

FRAME int64_t thread_queued_ns(void)
{
    enum { SCHEDSTAT_MAX_BYTES = 128, DECIMAL = 10 };
    if (schedstat < 0)
        schedstat = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    char text[SCHEDSTAT_MAX_BYTES] = "";
    CHECK(pread(schedstat, text, sizeof text - 1, 0) > 0);
    const char *second_field = strchr(text, ' ');
    CHECK(second_field);
    return strtoll(second_field, NULL, DECIMAL);
}

/* Reads again if the thread lost its core meanwhile, so that the three agree. */
FRAME struct stopwatch stopwatch_read(void)
{
    struct stopwatch now;
    do {
        now.queued_ns = thread_queued_ns();
        now.cpu_ns = thread_cpu_ns();
        now.elapsed_ns = clock_ns(CLOCK_MONOTONIC);
    } while (thread_queued_ns() != now.queued_ns);
    return now;
}

FRAME void stopwatch_report(const char *site, struct stopwatch start)
{
    struct stopwatch end = stopwatch_read();
    int64_t cpu_ns = end.cpu_ns - start.cpu_ns;
    int64_t queued_ns = end.queued_ns - start.queued_ns;
    truth_add(site, "cpu_ns", cpu_ns);
    truth_add(site, "queued_ns", queued_ns);
    truth_add(site, "blocked_ns", end.elapsed_ns - start.elapsed_ns - cpu_ns - queued_ns);
}

/* Calls the function, and adds the time that it took to its name. */
#define MEASURE_WALL(function, ...)                                                                \
    do {                                                                                           \
        struct stopwatch start = stopwatch_read();                                                 \
        function(__VA_ARGS__);                                                                     \
        stopwatch_report(#function, start);                                                        \
    } while (0)

#endif
