/* What /proc says of this process's threads. For the helper thread, and for start-up. */
#ifndef PROF_STREAM_TASK_STATUS_H
#define PROF_STREAM_TASK_STATUS_H

#include <stdbool.h>
#include <stdint.h>

/* For the helper: whether a thread of the target has its ids, capabilities and filters. They
 * differ if the target changed its own by a way that passes no hook. True if /proc will not say. */
bool task_status_privileges_match(void);

/* A number from the calling thread's status file, such as "FDSize", or 0. */
uint64_t task_status_number(const char *field);

#endif
