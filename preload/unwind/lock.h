/* Admits one thread at a time to the slow work of unwinding: noting modules, running libunwind
 * and writing the cache. libunwind's own locks are glibc's, which are not atomic while glibc
 * believes in one thread. The work runs on a stack of ours, because the caller's may be tiny. */
#ifndef PROF_UNWIND_LOCK_H
#define PROF_UNWIND_LOCK_H

#include <stdbool.h>

#include "base/compiler.h"

enum unwind_caller {
    UNWIND_IN_HANDLER, /* Signals are blocked, and the lock is only tried. */
    UNWIND_IN_HOOK,
    UNWIND_IN_HELPER
};

/* Set during the work, so that the hooks can tell libunwind's calls from the target's. */
extern PROF_HIDDEN _Thread_local bool in_unwind_lock;

bool unwind_lock_init(void);

/* Runs work(argument) under the lock, with signals blocked. False if the lock stayed taken. */
bool unwind_lock_run(enum unwind_caller caller, void (*work)(void *), void *argument);

/* The lock is held across fork, so that the child does not inherit work half done. */
void unwind_lock_before_fork(void);
void unwind_lock_after_fork(void);

#endif
