/* The helper as a thread: made with clone, so that glibc keeps its single-thread fast paths and
 * never waits for it. It has a descriptor table of its own, and every signal blocked.
 * The target's threads call these, one at a time. */
#ifndef PROF_STREAM_HELPER_THREAD_H
#define PROF_STREAM_HELPER_THREAD_H

#include <stdbool.h>

/* Returns 0 once the thread holds none of the target's descriptors and has run `opener`, or -errno.
 * The target may give up the right to open files at any time after that. `routine` gives the
 * exit status. */
long helper_thread_start(void (*opener)(void), int (*routine)(void));

/* 0 when there is no such thread. Any thread may ask. */
int helper_thread_id(void);

/* Waits until the kernel no longer counts the thread as part of the process. */
void helper_thread_join(void);

void helper_thread_after_fork(void);

#endif
