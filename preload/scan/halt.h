/*
 * Stops the target's other threads for a scan at exit, so that no pointer moves and their
 * registers can be read. Each waits in the shim's signal handler.
 * For the helper thread, except where it says otherwise.
 */
#ifndef PROF_SCAN_HALT_H
#define PROF_SCAN_HALT_H

#include <signal.h>

#include "base/compiler.h"
#include "base/range.h"

/* Where a stopped thread's pointers are. The ranges may be empty. */
struct halted {
    struct address_range registers;
    struct address_range vector_registers;
    struct address_range stray_frames; /* Those that lie on no stack that the shim knows. */
    struct address_range dead_frames;
};

/* Returns how many threads did not stop. */
uint32_t halt_begin(int exiting_tid);
void halt_end(void);

/* Visits no thread outside those two calls. */
void halt_walk(void (*visit)(const struct halted *thread, void *context), void *context);

void halt_after_fork(void);

/* For the signal handler. False if the signal is no request to stop. */
bool halt_obey(const siginfo_t *info, ucontext_t *context);

struct halt_deferral {
    bool is_deferred;
    bool is_owed;
};

extern PROF_HIDDEN _Thread_local volatile struct halt_deferral halt_deferral;

void halt_pay(void);

/* For the hooks, around a call of the allocator. A block that realloc is moving is in no table,
 * and a thread that stopped with the allocator's lock would keep others from getting out. */
PROF_INLINE void halt_defer(void)
{
    halt_deferral.is_deferred = true;
}

PROF_INLINE void halt_allow(void)
{
    halt_deferral.is_deferred = false;
    if (unlikely(halt_deferral.is_owed))
        halt_pay();
}

#endif
