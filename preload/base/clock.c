#include "base/clock.h"

#include "base/sys.h"

/* The kernel's encoding of a CPU clock: the inverted id, above three bits of kind. */
enum { CLOCK_KIND_BITS = 3, CLOCK_KIND_THREAD_TICKS = 4, CLOCK_KIND_THREAD_RUNTIME = 6 };

static int read_by_system_call(clockid_t clock, struct timespec *time)
{
    return (int)sys(SYS_clock_gettime, clock, time);
}

static clock_reader *read_clock = read_by_system_call;

static uint64_t read_ns(clock_reader *reader, clockid_t clock)
{
    struct timespec time = {0};
    reader(clock, &time);
    return (uint64_t)time.tv_sec * US_PER_SECOND * NS_PER_US + (uint64_t)time.tv_nsec;
}

void clock_use_vdso(clock_reader *reader)
{
    read_clock = reader;
}

uint64_t clock_now_us(void)
{
    return read_ns(read_clock, CLOCK_MONOTONIC) / NS_PER_US;
}

uint64_t clock_now_ns(void)
{
    return read_ns(read_clock, CLOCK_MONOTONIC);
}

uint64_t clock_coarse_us(void)
{
    return read_ns(read_clock, CLOCK_MONOTONIC_COARSE) / NS_PER_US;
}

uint64_t clock_unix_us(void)
{
    return read_ns(read_clock, CLOCK_REALTIME) / NS_PER_US;
}

clockid_t clock_of_thread(int tid)
{
    return (clockid_t)(~(uint32_t)tid << CLOCK_KIND_BITS | CLOCK_KIND_THREAD_RUNTIME);
}

clockid_t clock_of_thread_ticks(int tid)
{
    return (clockid_t)(~(uint32_t)tid << CLOCK_KIND_BITS | CLOCK_KIND_THREAD_TICKS);
}

uint64_t clock_cpu_ns(clockid_t clock)
{
    return read_ns(read_by_system_call, clock);
}

struct timespec clock_timespec(uint64_t time_us)
{
    return (struct timespec){.tv_sec = (time_t)(time_us / US_PER_SECOND),
                             .tv_nsec = (long)(time_us % US_PER_SECOND * NS_PER_US)};
}

uint64_t clock_usage_us(const struct rusage *usage)
{
    return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * US_PER_SECOND +
           (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
}
