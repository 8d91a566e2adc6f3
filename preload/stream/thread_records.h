/* Writes where each thread's time went: its CPU samples, and the account of its waiting.
 * For the helper thread only. */
#ifndef PROF_STREAM_THREAD_RECORDS_H
#define PROF_STREAM_THREAD_RECORDS_H

#include <stdbool.h>
#include <stdint.h>

#include "stream/account.h"

/* Opens an account for every thread, and announces each. */
void thread_records_begin(struct thread_coverage coverage);

/* Writes new threads, CPU samples and ended threads. */
void thread_records_collect(void);

/* Looks at every thread once, to see whether it waits. Returns the CPU time that it took, or 0 if
 * the threads are too few for that to matter. */
uint64_t thread_records_look(void);

/* Brings every account up to now, and closes it. */
void thread_records_settle(void);

/* Opens the files of threads that are not being watched, while that is still allowed. */
void thread_records_open_files(void);

/* For a new helper thread: the last one's descriptors are gone. */
void thread_records_forget_files(void);

#endif
