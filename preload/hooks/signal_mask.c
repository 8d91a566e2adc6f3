/* Lets a process's only thread block the sampler's signal in name, and still be sampled.
 * No thread can change another's mask, so with more threads such a pretence could not be undone.
 * There, blocking the signal moves the sampler. */
#include "hooks/next.h"
#include "hooks/signals.h"

/* siglongjmp and the return from a handler change the mask unseen, so the signal counts as blocked
 * only while the rest of the mask that it was blocked with is. */
static _Thread_local volatile struct {
    uint64_t signal;
    uint64_t with;
} in_name;

static _Atomic bool has_threads;

/* 0 for the last resort, which libc never blocks. */
static uint64_t own_bit(void)
{
    int number = cpu_signal();
    return number && number != CPU_SIGNAL_RESERVED ? sys_signal_bit(number) : 0;
}

static uint64_t real_mask(void)
{
    return sys_change_mask(SIG_BLOCK, 0);
}

/* The mask that the target believes it has. */
static uint64_t believed(uint64_t mask)
{
    return in_name.with & ~mask ? mask : mask | in_name.signal;
}

/* Notes what the target believes, and gives the mask that it gets. */
static uint64_t pretend(uint64_t mask)
{
    in_name.signal = mask & own_bit();
    in_name.with = mask & ~own_bit();
    return in_name.with;
}

bool signal_mask_is_alone(void)
{
    return !atomic_load(&has_threads);
}

uint64_t signal_mask_follow_move(uint64_t mask)
{
    if (!target_is_caller())
        return believed(mask);
    return pretend(believed(mask)) & ~sys_signal_bit(CPU_SIGNAL_RESERVED);
}

void signal_mask_start_thread(void)
{
    uint64_t mask = real_mask();
    if (!(mask & sys_signal_bit(cpu_signal())))
        return;
    if (!signal_mask_is_alone())
        signal_give_way(cpu_signal());
    sys_restore_mask(signal_mask_follow_move(mask));
}

void signal_mask_expect_threads(void)
{
    atomic_store(&has_threads, true);
    if (in_name.signal && (believed(real_mask()) & own_bit()))
        signal_give_way(cpu_signal());
}

void signal_mask_after_fork(void)
{
    atomic_store(&has_threads, false);
}

bool signal_mask_hand_over(void)
{
    uint64_t mask = in_name.signal ? real_mask() : 0;
    if (believed(mask) == mask)
        return false;
    sys_restore_mask(believed(mask));
    return true;
}

void signal_mask_take_back(bool handed_over)
{
    if (handed_over && (in_name.signal & own_bit()))
        sys_change_mask(SIG_UNBLOCK, in_name.signal);
}

static uint64_t mask_after(int how, uint64_t before, uint64_t asked)
{
    uint64_t unblockable = sys_signal_bit(SIGKILL) | sys_signal_bit(SIGSTOP) |
                           sys_signal_bit(__SIGRTMIN) | sys_signal_bit(CPU_SIGNAL_RESERVED);
    if (how == SIG_UNBLOCK)
        return before & ~asked;
    return (how == SIG_BLOCK ? before : 0) | (asked & ~unblockable);
}

/* Every signal is blocked meanwhile, since one of the target's could move the sampler. */
static PROF_NOINLINE int change_mask_in_name(int how, const sigset_t *set, sigset_t *before)
{
    uint64_t asked = set ? set->__val[0] : 0;
    if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
        return EINVAL;
    bool is_ours = set && !target.is_sandboxed && target_is_caller();
    if (is_ours && !signal_mask_is_alone() && (mask_after(how, 0, asked) & own_bit()))
        signal_give_way(cpu_signal());
    uint64_t was = believed(set ? sys_block_signals() : real_mask());
    if (set)
        sys_restore_mask(is_ours ? pretend(mask_after(how, was, asked))
                                 : mask_after(how, was, asked));
    if (before)
        before->__val[0] = was;
    return 0;
}

PROF_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    /* libunwind blocks signals around its locks, and they are blocked already. */
    if (in_unwind_lock)
        return 0;
    if (in_name.signal || (set && (set->__val[0] & own_bit())))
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
