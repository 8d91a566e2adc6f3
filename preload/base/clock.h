/* Clocks, in microseconds. Safe on any thread and in a signal handler. */
#ifndef PROF_BASE_CLOCK_H
#define PROF_BASE_CLOCK_H

#include <stdint.h>
#include <sys/resource.h>
#include <time.h>

enum { NS_PER_US = 1000, US_PER_MS = 1000, US_PER_SECOND = 1000000 };

typedef int clock_reader(clockid_t, struct timespec *);

/* Reads the time through the vdso from now on. libc's own function is not used, because a target
 * may replace it to fake the time. */
void clock_use_vdso(clock_reader *reader);

uint64_t clock_now_us(void);
uint64_t clock_now_ns(void);

/* Several times cheaper, and up to one kernel tick behind. */
uint64_t clock_coarse_us(void);

uint64_t clock_unix_us(void);

/* The CPU clock of a thread of this process. */
clockid_t clock_of_thread(int tid);

/* Its user and system time, which the kernel counts a tick at a time. */
clockid_t clock_of_thread_ticks(int tid);

/* Nanoseconds, so that the briefest run shows. 0 when the clock's thread is gone. */
uint64_t clock_cpu_ns(clockid_t clock);

struct timespec clock_timespec(uint64_t time_us);

/* User and system time together. */
uint64_t clock_usage_us(const struct rusage *usage);

#endif
