/* What a thread's files in /proc say of it. For the helper thread only.
 * A read gives false if the kernel will not say. */
#ifndef PROF_SAMPLE_THREAD_FILES_H
#define PROF_SAMPLE_THREAD_FILES_H

#include "sample/thread.h"

enum { THREAD_FILES_LINE_BYTES = 256 };

/* Keeps the files open for as long as the thread is watched: they stay readable after the target
 * has dropped its privileges, when opening them would be refused. */
void thread_files_open(struct thread *thread);
void thread_files_close(struct thread *thread);

/* "running"; or "NUMBER ARGUMENT*6 SP PC"; or "-1 SP PC" if it is blocked outside a system call. */
bool thread_files_read_system_call(const struct thread *thread, char line[THREAD_FILES_LINE_BYTES]);
/* The time that it has spent queued for a core. */
bool thread_files_read_queued_ns(const struct thread *thread, uint64_t *queued_ns);
/* How often it has gone to sleep. */
bool thread_files_read_sleeps(const struct thread *thread, uint64_t *count);
/* How many more signals its user may have pending. */
bool thread_files_read_signal_room(const struct thread *thread, uint64_t *count);
bool thread_files_read_name(const struct thread *thread, char name[TASK_NAME_BYTES]);

#endif
