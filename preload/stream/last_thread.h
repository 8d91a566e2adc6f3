/* A thread that ends by an inline system call passes no hook. If it was the target's last, the
 * helper alone keeps the process alive, and the status with which it exits becomes the process's.
 * For the helper thread. */
#ifndef PROF_STREAM_LAST_THREAD_H
#define PROF_STREAM_LAST_THREAD_H

#include <stdbool.h>

/* For a new helper, which has no descriptors yet. */
void last_thread_reset(void);

/* Keeps hold of the threads that may outlast the main one, so as to learn their status. */
void last_thread_watch(void);

/* If so, sets the status with which it exited. One system call while the main thread lives. */
bool last_thread_has_ended(int *status);

#endif
