/* Calls that wait for signals, or with a mask of their own. A sample ends none of them. */
#include "base/peek.h"
#include "hooks/next.h"
#include "hooks/signals.h"

/* A sample is pending if the wait is inside a handler that blocks it. */
static const sigset_t *without_samples(const sigset_t *mask, sigset_t *copy)
{
    int number = cpu_signal();
    if (!mask || !number || number == CPU_SIGNAL_RESERVED)
        return mask;
    *copy = (sigset_t){{mask->__val[0] | sys_signal_bit(number)}};
    return copy;
}

#define RETURN_MASKED(mask, call)                                                                  \
    sigset_t copy;                                                                                 \
    (mask) = without_samples(mask, &copy);                                                         \
    return call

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

/* A bad pointer must get EFAULT from the real call. */
static void take_up(const void *set)
{
    uint64_t signals;
    if (cpu_signal() != CPU_SIGNAL_RESERVED && !target.is_sandboxed &&
        peek(&signals, (uintptr_t)set, sizeof signals))
        signal_take_up(signals);
}

PROF_EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    take_up(set);
    return NEXT(sigtimedwait)(set, info, timeout);
}

PROF_EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return sigtimedwait(set, info, NULL);
}

PROF_EXPORT int sigwait(const sigset_t *set, int *number)
{
    take_up(set);
    return NEXT(sigwait)(set, number);
}

PROF_EXPORT int signalfd(int fd, const sigset_t *set, int flags)
{
    take_up(set);
    return NEXT(signalfd)(fd, set, flags);
}

void signal_wait_see_system_call(long number, const long arguments[SYS_ARGUMENTS])
{
    if (number == SYS_rt_sigtimedwait)
        take_up((const void *)arguments[0]);
    else if (number == SYS_signalfd || number == SYS_signalfd4)
        take_up((const void *)arguments[1]);
}
