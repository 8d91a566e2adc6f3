/* By each of the ways that libc offers, and each reports back what was set. */
#include "harmless/witness.h"

sighandler_t bsd_signal(int number, sighandler_t handler);

static void must_not_run(int number)
{
    _exit(number);
}

static sighandler_t by_system_call(int number, sighandler_t handler)
{
    struct {
        sighandler_t handler;
        uint64_t flags, restorer, mask;
    } action = {handler, 0, 0, 0}, before = {SIG_ERR, 0, 0, 0};
    syscall(SYS_rt_sigaction, number, &action, &before, sizeof action.mask);
    return before.handler;
}

int main(void)
{
    sighandler_t (*const ways[])(int, sighandler_t) = {signal, sysv_signal, bsd_signal, ssignal,
                                                       by_system_call};
    for (size_t way = 0; way < LENGTH(ways); way++) {
        for (int number = 1; number <= SIGSYS; number++) {
            if (number == SIGKILL || number == SIGSTOP)
                continue;
            sighandler_t was = ways[way](number, must_not_run);
            CHECK(was == SIG_DFL || was == SIG_IGN);
            CHECK(ways[way](number, SIG_IGN) == must_not_run);
            CHECK(ways[way](number, SIG_DFL) == SIG_IGN);
        }
    }
    at_last();
}
