/* Calls that send a signal to one thread. Those that send the sampler's are counted. */
#include "hooks/next.h"
#include "hooks/signals.h"

#define NO_VALUE ((union sigval){0})

static bool needs_counting(int number)
{
    return number == CPU_SIGNAL && signal_action_is_ours() && !target.is_sandboxed &&
           target_is_caller();
}

/* By either name; the other is 0. A pthread_t is the thread's pointer. */
static struct thread *find_receiver(pthread_t handle, int tid)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (atomic_load(&thread->state) == THREAD_RUNNING &&
            (thread->pointer == handle || thread->tid == tid))
            return thread;
    }
    return NULL;
}

/* The receiver may wait for the sender, so no handler may hold the sender up. */
static struct counted_send begin_send(struct thread *receiver, int code, union sigval value)
{
    /* Nothing is pending for a thread that runs with the signal unblocked. */
    if (!receiver || (receiver == current_thread && code == SI_TKILL &&
                      !(sys_change_mask(SIG_BLOCK, 0) & sys_signal_bit(CPU_SIGNAL))))
        return (struct counted_send){0};
    struct counted_send send = {receiver, sys_block_signals()};
    signal_pending_begin_send(&receiver->sends, code, value);
    return send;
}

void signal_send_end(struct counted_send send)
{
    if (!send.receiver)
        return;
    signal_pending_end_send(&send.receiver->sends);
    sys_restore_mask(send.mask);
}

struct counted_send signal_send_begin_system_call(long number, const long arguments[SYS_ARGUMENTS])
{
    const long *tid_on = arguments + (number == SYS_tgkill);
    bool counts =
        (number == SYS_tkill || (number == SYS_tgkill && (int)arguments[0] == target.pid)) &&
        needs_counting((int)tid_on[1]);
    return begin_send(counts ? find_receiver(0, (int)tid_on[0]) : NULL, SI_TKILL, NO_VALUE);
}

#define RETURN_COUNTED(number, receiver, code, value, call)                                        \
    if (likely(!needs_counting(number)))                                                           \
        return call;                                                                               \
    struct counted_send send = begin_send(receiver, code, value);                                  \
    int result = call;                                                                             \
    signal_send_end(send);                                                                         \
    return result

PROF_EXPORT int raise(int number)
{
    RETURN_COUNTED(number, current_thread, SI_TKILL, NO_VALUE, NEXT(raise)(number));
}

PROF_EXPORT int tgkill(pid_t pid, pid_t tid, int number)
{
    RETURN_COUNTED(number, pid == target.pid ? find_receiver(0, tid) : NULL, SI_TKILL, NO_VALUE,
                   NEXT(tgkill)(pid, tid, number));
}

PROF_EXPORT int pthread_sigqueue(pthread_t handle, int number, const union sigval value)
{
    RETURN_COUNTED(number, find_receiver(handle, 0), SI_QUEUE, value,
                   NEXT(pthread_sigqueue)(handle, number, value));
}

/* libc's two versions differ in their answer for a thread that has ended. */
__asm__(".symver new_pthread_kill, pthread_kill@@GLIBC_2.34, remove\n"
        ".symver old_pthread_kill, pthread_kill@GLIBC_2.2.5, remove");

PROF_EXPORT int new_pthread_kill(pthread_t handle, int number)
{
    RETURN_COUNTED(number, find_receiver(handle, 0), SI_TKILL, NO_VALUE,
                   NEXT(new_pthread_kill)(handle, number));
}

PROF_EXPORT int old_pthread_kill(pthread_t handle, int number)
{
    RETURN_COUNTED(number, find_receiver(handle, 0), SI_TKILL, NO_VALUE,
                   NEXT(old_pthread_kill)(handle, number));
}
