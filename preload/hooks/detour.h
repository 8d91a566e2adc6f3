/* A handler can send its thread elsewhere, as Go's does to preempt it. A sample that was pending
 * meanwhile arrives there, but its time was spent where the thread came from.
 * For the signal handler only. */
#ifndef PROF_HOOKS_DETOUR_H
#define PROF_HOOKS_DETOUR_H

#include <signal.h>
#include <ucontext.h>

struct detour_place {
    greg_t pc;
    greg_t sp;
};

struct detour_place detour_place_of(const ucontext_t *context);

/* After the target's handler, which was given a context at `from`. */
void detour_note(struct detour_place from, const ucontext_t *context);

/* As cpu_take_sample(), from before the detour if the thread has not moved since. */
void detour_take_sample(const siginfo_t *info, ucontext_t *context);

#endif
