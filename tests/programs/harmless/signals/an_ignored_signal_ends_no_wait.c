/* Nor does one that is blocked, and sampling goes on while it is pending. */
#include <poll.h>

#include "harmless/witness.h"

enum { SENDS = 50 };

static void send_and_leave(pid_t parent)
{
    for (int i = 0; i < SENDS; i++) {
        CHECK(kill(parent, SIGURG) == 0);
        doze(MILLISECOND_NS);
    }
}

static void wait_through_signals(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        send_and_leave(parent);
        _exit(0);
    }
    CHECK(close(ends[1]) == 0 && poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1) == 1);
    CHECK(status_of(child) == 0);
}

static void block_it(void)
{
    sigset_t pending = block_every_signal();
    CHECK(raise(SIGURG) == 0);
    wait_through_signals();
    in_child();
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGURG));
}

int main(void)
{
    CHECK(run_in_child(block_it) == 0);
    signal(SIGURG, SIG_IGN);
    wait_through_signals();
    at_last();
}
