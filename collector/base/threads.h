/* Starts threads that take no signal, since the first thread reads those from a descriptor. */
#ifndef PROF_BASE_THREADS_H
#define PROF_BASE_THREADS_H

#include <pthread.h>

/* Gives 0, or an error number. */
int thread_start(pthread_t *thread, void *(*run)(void *context), void *context);

#endif
