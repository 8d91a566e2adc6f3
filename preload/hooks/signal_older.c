/* signal() and the other calls that are older than sigaction. Inside libc they reach the kernel
 * past its hook. */
#include "hooks/next.h"
#include "hooks/signals.h"

static sighandler_t change_handler(__typeof__(signal) *real, int number, sighandler_t handler)
{
    signal_action_begin(number, handler);
    return signal_action_end(number, real(number, handler));
}

PROF_EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return change_handler(NEXT(signal), number, handler);
}

PROF_EXPORT sighandler_t bsd_signal(int number, sighandler_t handler)
{
    return signal(number, handler);
}

PROF_EXPORT sighandler_t ssignal(int number, sighandler_t handler)
{
    return signal(number, handler);
}

PROF_EXPORT sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return change_handler(NEXT(sysv_signal), number, handler);
}

/* What `signal` means in a program built for strict ISO C. */
PROF_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return sysv_signal(number, handler);
}

/* It reads and changes the mask too, so even the default action takes the signal up. */
PROF_EXPORT sighandler_t libc_sigset(int number, sighandler_t handler)
{
    signal_give_way(number);
    return change_handler(NEXT(sigset), number, handler);
}

PROF_EXPORT int libc_sigignore(int number)
{
    signal_give_way(number);
    return NEXT(sigignore)(number);
}
