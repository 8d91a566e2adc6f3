/* The time, on the clocks that recordings use. */
#ifndef PROF_BASE_CLOCK_H
#define PROF_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "base/units.h"

static inline int64_t clock_us_of(struct timespec time)
{
    return time.tv_sec * SECOND_US + time.tv_nsec / MICROSECOND_NS;
}

static inline int64_t clock_read_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return clock_us_of(now);
}

static inline int64_t clock_now_us(void)
{
    return clock_read_us(CLOCK_MONOTONIC);
}

static inline int64_t clock_unix_us(void)
{
    return clock_read_us(CLOCK_REALTIME);
}

#endif
