/* Calls that wait for signals, or with a mask of their own. A sample ends none of them. */
#include "hooks/next.h"
#include "hooks/signals.h"

#define RETURN_MASKED(mask, call)                                                                  \
    struct masked_wait wait;                                                                       \
    (mask) = signal_mask_begin_wait(&wait, mask);                                                  \
    int result = call;                                                                             \
    signal_mask_end_wait(&wait);                                                                   \
    return result

PROF_EXPORT int sigsuspend(const sigset_t *mask)
{
    RETURN_MASKED(mask, NEXT(sigsuspend)(mask));
}

PROF_EXPORT int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                      const sigset_t *mask)
{
    RETURN_MASKED(mask, NEXT(ppoll)(fds, count, timeout, mask));
}

PROF_EXPORT int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                            const sigset_t *mask, size_t fds_bytes)
{
    RETURN_MASKED(mask, NEXT(__ppoll_chk)(fds, count, timeout, mask, fds_bytes));
}

PROF_EXPORT int pselect(int count, fd_set *readable, fd_set *writable, fd_set *exceptional,
                        const struct timespec *timeout, const sigset_t *mask)
{
    RETURN_MASKED(mask, NEXT(pselect)(count, readable, writable, exceptional, timeout, mask));
}

PROF_EXPORT int epoll_pwait(int fd, struct epoll_event *events, int capacity, int timeout_ms,
                            const sigset_t *mask)
{
    RETURN_MASKED(mask, NEXT(epoll_pwait)(fd, events, capacity, timeout_ms, mask));
}

PROF_EXPORT int epoll_pwait2(int fd, struct epoll_event *events, int capacity,
                             const struct timespec *timeout, const sigset_t *mask)
{
    RETURN_MASKED(mask, NEXT(epoll_pwait2)(fd, events, capacity, timeout, mask));
}

/* Whether the wait took a signal of the target's. libc reports SI_TKILL as SI_USER. */
static bool settle_own_signal(siginfo_t *info)
{
    if (!cpu_signal_is_ours(info)) {
        if (info->si_code == SI_USER && info->si_pid == target.pid)
            info->si_code = SI_TKILL;
        signal_pending_note_arrival(info);
    } else if (!signal_pending_recover(info)) {
        return false;
    }
    if (info->si_code == SI_TKILL)
        info->si_code = SI_USER;
    return true;
}

/* A sample can only have been pending from before the call, so no time is lost by waiting again. */
PROF_EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    siginfo_t unwanted;
    int number;
    info = info ? info : &unwanted;
    /* A sample that came before the arrival was noted would stand in for it, and double it. */
    bool handed_over = !target.is_sandboxed && signal_mask_hand_over();
    do
        number = NEXT(sigtimedwait)(set, info, timeout);
    while (number == CPU_SIGNAL && !settle_own_signal(info));
    signal_mask_take_back(handed_over);
    signal_mask_release();
    return number;
}

PROF_EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return sigtimedwait(set, info, NULL);
}

PROF_EXPORT int sigwait(const sigset_t *set, int *number)
{
    if (!sigismember(set, CPU_SIGNAL))
        return NEXT(sigwait)(set, number);
    int taken;
    do
        taken = sigtimedwait(set, NULL, NULL);
    while (taken < 0 && errno == EINTR);
    if (taken < 0)
        return errno;
    *number = taken;
    return 0;
}
