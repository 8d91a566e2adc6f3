/* The time, on the clocks that recordings use. */
#ifndef PROF_INGEST_CLOCK_H
#define PROF_INGEST_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "base/units.h"

static inline int64_t clock_read_us(clockid_t clock)
{
    const int microsecond_ns = 1000;
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND_US + now.tv_nsec / microsecond_ns;
}

static inline int64_t clock_now_us(void)
{
    return clock_read_us(CLOCK_MONOTONIC);
}

#endif
