/* The sampler's signal, hidden from the target.
 * The shim keeps its handler installed and the signal unblocked. What the target asks for is only
 * noted, reported back to it, and applied to the signals that the sampler did not send. */
#ifndef PROF_HOOKS_SIGNALS_H
#define PROF_HOOKS_SIGNALS_H

#include "base/sys.h"
#include "sample/cpu.h"

/* signal_action.c */

void signal_action_init(void);

/* Whether the shim's handler is in place. Until then the hooks pass everything on. */
bool signal_action_is_ours(void);

bool signal_action_target_handles(void);

/* The target has a signal stack that may have room for only one signal. From now on, no sample is
 * taken inside a handler that runs on a signal stack. */
void signal_action_guard_stacks(void);

/* Given the arguments of rt_sigaction: true if it was about the sampler's signal, and is done. */
bool signal_action_serve_system_call(const long arguments[SYS_ARGUMENTS]);

/* Around an exec or a spawn, which keep a signal ignored. */
void signal_action_hand_over(void);
void signal_action_take_back(void);

/* signal_mask.c */

/* For a new thread. It may have inherited the signal as blocked, in name or in fact. */
void signal_mask_start_thread(bool blocked_in_name);

/* Whether the target believes the signal blocked in this thread. */
bool signal_mask_is_blocked(void);

/* In the handler: if the target has this signal of its own blocked, makes it pending again and
 * returns true. */
bool signal_mask_hold(const siginfo_t *info, ucontext_t *context);

/* Around a call for which the mask must be the target's in fact, as an exec or a spawn. Give the
 * first's result to the second. */
bool signal_mask_hand_over(void);
void signal_mask_take_back(bool handed_over);

/* Around a wait with a mask of its own. */
struct masked_wait {
    sigset_t mask;
    uint64_t blocked_with;
};

const sigset_t *signal_mask_begin_wait(struct masked_wait *wait, const sigset_t *mask);
void signal_mask_end_wait(const struct masked_wait *wait);

/* Goes back to sampling if the signal that this thread was holding has been taken. */
void signal_mask_release(void);

/* The same, at most once a tick. No hook sees a signalfd or another thread take the signal, so
 * allocations ask: they are frequent, and have no place in a handler, whose return would undo it.
 */
void signal_mask_try_release(void);

/* signal_pending.c */

/* Around a call that sends the signal to a thread. No handler may run between them. */
void signal_pending_begin_send(struct thread_sends *sends, int code, union sigval value);
void signal_pending_end_send(struct thread_sends *sends);

/* The receiving thread calls the rest, with the signal blocked in fact. */

/* It has taken a signal that is no sample. */
void signal_pending_note_arrival(const siginfo_t *info);

/* It has taken a sample. True if that stands in for a signal of the target's, now in *info. */
bool signal_pending_recover(siginfo_t *info);

/* It has nothing pending, so whatever was sent to it has been taken. */
void signal_pending_answer_finished(void);

/* Makes a signal of the target's pending again, and discards pending samples. */
void signal_pending_put_back(const siginfo_t *info);

/* signal_send.c */

struct counted_send {
    struct thread *receiver; /* NULL if the call needs no counting. */
    uint64_t mask;
};

/* Around any call of syscall(). */
struct counted_send signal_send_begin_system_call(long number, const long arguments[SYS_ARGUMENTS]);
void signal_send_end(struct counted_send send);

/* signal_stack.c */

/* Gives the calling thread a signal stack, unless it has one. */
void signal_stack_start_thread(const struct thread *thread);

#endif
