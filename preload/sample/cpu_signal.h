/* Which signal carries CPU samples. It is never one that the target uses.
 * The first choices are ignored by default, so a target that resets one unseen comes to no harm.
 * The last resort is a signal that glibc keeps for itself, which a program can neither block nor
 * handle. Any thread may call these, even in a signal handler. */
#ifndef PROF_SAMPLE_CPU_SIGNAL_H
#define PROF_SAMPLE_CPU_SIGNAL_H

#include <signal.h>

#include "base/sys.h"

/* With it, glibc passes a change of user on to other threads. */
enum { CPU_SIGNAL_RESERVED = __SIGRTMIN + 1 };

typedef void signal_handler(int number, siginfo_t *info, void *context);

struct kernel_action {
    sighandler_t handler;
    uint64_t flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* At start-up, before any timer. */
void cpu_signal_init(signal_handler *handler);

/* In a forked child, before any timer: goes back to a first choice, if one is free. */
void cpu_signal_after_fork(void);

/* 0 before start-up. */
int cpu_signal(void);

/* The target's own from now on. Costs no system call. */
void cpu_signal_mark_taken(uint64_t signals);

/* Moves every timer to another signal, if they are still on that one. Only a lone thread can take
 * a signal that may be blocked, so without is_alone they go to the last resort. */
void cpu_signal_leave(int number, bool is_alone);

/* If something has replaced the shim's handler, puts it back or leaves the signal. */
void cpu_signal_renew(void);

/* Puts the shim's handler on the last resort too, whichever signal carries samples. */
void cpu_signal_handle_reserved(void);

bool cpu_signal_is_handler(sighandler_t handler);

/* The action that the shim's handler took the place of, for a signal that has or had it. */
struct kernel_action *cpu_signal_displaced(int number);

/* Puts that action back, if the shim's handler is still in its place. */
void cpu_signal_restore(int number);

#endif
