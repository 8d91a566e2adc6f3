/* Keeps the sampler's signal and the target's signals apart.
 * When the target takes that signal up, the sampler moves to another and the real call is made.
 * Only one thing is pretended: a process's only thread may believe that it has blocked it. */
#ifndef PROF_HOOKS_SIGNALS_H
#define PROF_HOOKS_SIGNALS_H

#include "sample/cpu.h"
#include "sample/cpu_signal.h"

/* signal_handler.c */

void signal_handler_init(void);

/* The target is about to handle, ignore or wait for these signals. Leaves errno alone. */
void signal_take_up(uint64_t signals);

/* The sampler leaves that signal, if it is still on it and can. */
void signal_give_way(int number);

/* signal_action.c */

/* Call these around a change of a signal's action. The second takes the handler that the call
 * reported, and gives the one that the target should see. */
void signal_action_begin(int number, sighandler_t handler);
sighandler_t signal_action_end(int number, sighandler_t reported);

/* Stands in for syscall(SYS_rt_sigaction, ...). */
long signal_action_system_call(const long arguments[SYS_ARGUMENTS]);

/* The target has a signal stack that may have room for only one signal. From now on, no sample is
 * taken inside a handler that runs on a signal stack. */
void signal_action_guard_stacks(void);
void signal_action_follow_move(void);

/* Around an exec, which keeps a signal ignored. */
void signal_action_hand_over(void);
void signal_action_take_back(void);

/* signal_mask.c */

/* For a new thread, or the one of a forked child, before its timer starts. */
void signal_mask_start_thread(void);

/* A second thread is about to start, or has been found. */
void signal_mask_expect_threads(void);
void signal_mask_after_fork(void);
bool signal_mask_is_alone(void);

/* After a move: in this mask of the caller's, blocks in fact what was blocked in name, and
 * unblocks the sampler's new signal. */
uint64_t signal_mask_follow_move(uint64_t mask);

/* Around a call for which the mask must be the target's in fact, as an exec or a spawn. Give the
 * first's result to the second. */
bool signal_mask_hand_over(void);
void signal_mask_take_back(bool handed_over);

/* signal_wait.c */

/* Before any call of syscall(). */
void signal_wait_see_system_call(long number, const long arguments[SYS_ARGUMENTS]);

/* signal_stack.c */

/* Gives the calling thread a signal stack, unless it has one. */
void signal_stack_start_thread(struct thread *thread);

/* The target is about to install a handler with these flags. */
void signal_stack_expect_handler(int flags);

/* Whether the shim's stacks stand in for all of the target's small ones. */
bool signal_stack_is_lent(void);

#endif
