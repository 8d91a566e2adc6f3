/* Two processes wake each other with SIGURG through a signalfd, as PostgreSQL's latches do. */
#include <sys/signalfd.h>

#include "harmless/witness.h"

enum { ROUNDS = 2000 };

static void play(const sigset_t *set, pid_t peer, void (*witness)(void))
{
    int latch = signalfd(-1, set, 0);
    for (int round = 0; round < ROUNDS; round++) {
        struct signalfd_siginfo info;
        CHECK(read(latch, &info, sizeof info) == sizeof info && info.ssi_pid == (uint32_t)peer);
        burn(10 * MICROSECOND_NS);
        if (round == ROUNDS / 2)
            witness();
        CHECK(kill(peer, SIGURG) == 0);
    }
}

int main(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGURG);
    CHECK(sigprocmask(SIG_BLOCK, &set, NULL) == 0);
    pid_t parent = getpid();
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        play(&set, parent, in_child);
        return 0;
    }
    CHECK(kill(child, SIGURG) == 0);
    play(&set, child, at_last);
    CHECK(status_of(child) == 0);
}
