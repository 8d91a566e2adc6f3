/* Keeps the sampler's signal unblocked, while the target blocks it in name. */
#include "base/clock.h"
#include "hooks/next.h"
#include "hooks/signals.h"

#define OWN_BIT sys_signal_bit(CPU_SIGNAL)

/* 0, or the mask in which the target blocked the signal. siglongjmp and the return from a handler
 * change the mask unseen, so the signal counts as blocked only while the rest of that mask is. */
static _Thread_local volatile uint64_t blocked_with;

/* A signal of the target's own is pending, so for now it really is blocked, and the timer is off.
 */
static _Thread_local volatile bool holding;

static bool counts_as_blocked(uint64_t real_mask)
{
    return blocked_with && (blocked_with & ~(real_mask | OWN_BIT)) == 0;
}

static uint64_t real_mask(void)
{
    return sys_change_mask(SIG_BLOCK, 0);
}

void signal_mask_start_thread(bool blocked_in_name)
{
    /* If one is pending, the handler must know to hold it. */
    uint64_t mask = real_mask();
    holding = false;
    blocked_with = blocked_in_name || (mask & OWN_BIT) ? mask | OWN_BIT : 0;
    if (mask & OWN_BIT)
        sys_change_mask(SIG_UNBLOCK, OWN_BIT);
}

bool signal_mask_is_blocked(void)
{
    return blocked_with && counts_as_blocked(real_mask());
}

bool signal_mask_hold(const siginfo_t *info, ucontext_t *context)
{
    if (!counts_as_blocked(context->uc_sigmask.__val[0]))
        return false;
    context->uc_sigmask.__val[0] |= OWN_BIT;
    holding = true;
    if (current_thread && target_is_caller())
        cpu_stop_thread(current_thread);
    signal_pending_put_back(info);
    return true;
}

void signal_mask_release(void)
{
    uint64_t pending = 0;
    if (!holding || !target_is_caller())
        return;
    sys(SYS_rt_sigpending, &pending, sizeof pending);
    if ((pending & OWN_BIT) && signal_mask_is_blocked())
        return;
    if (!(pending & OWN_BIT))
        signal_pending_answer_finished();
    holding = false;
    if (current_thread && atomic_load(&current_thread->state) == THREAD_RUNNING)
        cpu_start_thread(current_thread);
    sys_change_mask(SIG_UNBLOCK, OWN_BIT);
}

void signal_mask_try_release(void)
{
    static _Thread_local uint64_t tried_us;
    if (likely(!holding) || target.is_sandboxed || tried_us == clock_coarse_us())
        return;
    tried_us = clock_coarse_us();
    signal_mask_release();
}

bool signal_mask_hand_over(void)
{
    return signal_mask_is_blocked() && !(sys_change_mask(SIG_BLOCK, OWN_BIT) & OWN_BIT);
}

void signal_mask_take_back(bool handed_over)
{
    if (handed_over)
        sys_change_mask(SIG_UNBLOCK, OWN_BIT);
}

/* With no handler of the target's, the signal would not have ended the wait, so it stays out. */
const sigset_t *signal_mask_begin_wait(struct masked_wait *wait, const sigset_t *mask)
{
    wait->blocked_with = blocked_with;
    if (!mask || !signal_action_is_ours() || sigismember(mask, CPU_SIGNAL))
        return mask;
    if (signal_action_target_handles()) {
        blocked_with = 0;
        return mask;
    }
    wait->mask = (sigset_t){{mask->__val[0] | OWN_BIT}};
    return &wait->mask;
}

void signal_mask_end_wait(const struct masked_wait *wait)
{
    blocked_with = wait->blocked_with;
    signal_mask_release();
}

static uint64_t mask_after(int how, uint64_t before, uint64_t asked)
{
    uint64_t unblockable = sys_signal_bit(SIGKILL) | sys_signal_bit(SIGSTOP) |
                           sys_signal_bit(__SIGRTMIN) | sys_signal_bit(__SIGRTMIN + 1);
    if (how == SIG_UNBLOCK)
        return before & ~asked;
    return ((how == SIG_BLOCK ? before : 0) | asked) & ~unblockable;
}

static PROF_NOINLINE int change_mask_in_name(int how, const sigset_t *set, sigset_t *before)
{
    uint64_t asked = set ? set->__val[0] : 0;
    bool ours = !set || target_is_caller();
    bool hides = ours && !holding && !target.is_sandboxed && how != SIG_UNBLOCK;
    sigset_t passed = {{hides ? asked & ~OWN_BIT : asked}};
    sigset_t was = {{0}};
    uint64_t noted = blocked_with;
    /* A signal that is being held arrives as soon as it is unblocked. */
    if (ours && set && !(mask_after(how, OWN_BIT, asked) & OWN_BIT))
        blocked_with = 0;
    int error = next.pthread_sigmask(how, set ? &passed : NULL, &was);
    blocked_with = noted;
    if (error)
        return error;

    uint64_t was_mask = was.__val[0] | (counts_as_blocked(was.__val[0]) ? OWN_BIT : 0);
    if (ours && set) {
        uint64_t mask = mask_after(how, was_mask, asked);
        blocked_with = mask & OWN_BIT ? mask : 0;
    }
    if (before)
        before->__val[0] = was_mask;
    signal_mask_release();
    return 0;
}

PROF_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    /* libunwind blocks signals around its locks, and they are blocked already. */
    if (in_unwind_lock)
        return 0;
    if (signal_action_is_ours() && (blocked_with || holding || (set && (set->__val[0] & OWN_BIT))))
        return change_mask_in_name(how, set, before);
    return NEXT(pthread_sigmask)(how, set, before);
}

PROF_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
    int error = pthread_sigmask(how, set, before);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
