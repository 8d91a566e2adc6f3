/* signal() and the other calls that are older than sigaction. Inside libc they would reach the
 * kernel past its hook, so for the sampler's signal they are put in terms of it. */
#include "hooks/next.h"
#include "hooks/signals.h"

static sighandler_t change_handler(sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction before;
    sigaction(CPU_SIGNAL, &action, &before);
    return before.sa_handler;
}

static sighandler_t present_handler(void)
{
    struct sigaction action;
    sigaction(CPU_SIGNAL, NULL, &action);
    return action.sa_handler;
}

static bool is_own_signal(int number, sighandler_t handler)
{
    return signal_action_is_ours() && number == CPU_SIGNAL && handler != SIG_ERR;
}

PROF_EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    if (is_own_signal(number, handler))
        return change_handler(handler, SA_RESTART);
    return NEXT(signal)(number, handler);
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
    if (is_own_signal(number, handler))
        return change_handler(handler, (int)(SA_RESETHAND | SA_NODEFER));
    return NEXT(sysv_signal)(number, handler);
}

/* What `signal` means in a program built for strict ISO C. */
PROF_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return sysv_signal(number, handler);
}

PROF_EXPORT sighandler_t libc_sigset(int number, sighandler_t handler)
{
    sigset_t set;
    sigset_t before;
    if (!is_own_signal(number, handler))
        return NEXT(sigset)(number, handler);
    sighandler_t was = handler == SIG_HOLD ? present_handler() : change_handler(handler, 0);
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &set, &before);
    return sigismember(&before, number) ? SIG_HOLD : was;
}

PROF_EXPORT int libc_sigignore(int number)
{
    if (!is_own_signal(number, SIG_IGN))
        return NEXT(sigignore)(number);
    change_handler(SIG_IGN, 0);
    return 0;
}
