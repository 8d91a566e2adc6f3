/* For a target whose answer is right only where the shim can have perf events. */
#ifndef PROF_TESTS_PERF_EVENTS_H
#define PROF_TESTS_PERF_EVENTS_H

#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "target.h"

enum { SKIP_STATUS = 77 };

INLINE void exit_without_perf_events(void)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .exclude_kernel = 1};
    if (prctl(PR_GET_SECCOMP) || close((int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0)))
        exit(SKIP_STATUS);
}

#endif
