/* Brings each of the target's threads under the samplers, and sees it out. */
#ifndef PROF_HOOKS_THREADS_H
#define PROF_HOOKS_THREADS_H

#include "sample/thread.h"

/* At start-up: takes in the calling thread, and from then on each new one. */
bool threads_init(uintptr_t first_sp);

/* For a thread that libc started by itself, when it first allocates. May give NULL. */
struct thread *threads_adopt(void);

/* For a thread that exits without running its destructors. */
void threads_end_current(void);

/* Starts no more timers, and makes no system call for a thread that starts or ends. */
void threads_stand_down(void);

/* In a forked child. */
void threads_restart(void);

#endif
