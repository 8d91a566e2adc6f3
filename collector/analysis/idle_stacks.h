/* Tells from a stack whether a thread of a pool is waiting for work there. Every such wait is a
 * futex to the kernel, as is a contended lock, so only the frames can tell them apart. */
#ifndef PROF_ANALYSIS_IDLE_STACKS_H
#define PROF_ANALYSIS_IDLE_STACKS_H

#include "profile/code.h"

enum stack_wait {
    STACK_WAIT_UNCLEAR,
    STACK_WAIT_CONTENDED,  /* It is taking a lock. */
    STACK_WAIT_PARKED,     /* Where a known scheduler puts a thread that has nothing to do. */
    STACK_WAIT_IN_RUNTIME, /* In a thread of a runtime or a library, with no code of the user's. */
    STACK_WAIT_IN_LOOP     /* On a queue or a condition, straight from the thread's outer loop. */
};

/* For the stack of a wait on a futex. For any other wait, only STACK_WAIT_PARKED means anything. */
enum stack_wait idle_stack_judge(const struct code *code, uint32_t stack);

#endif
