/* sigwait, sigtimedwait, sigpending and signalfd, with everything blocked. */
#include <sys/signalfd.h>

#include "harmless/witness.h"

WITNESS(after_signalfd)

int main(void)
{
    struct signalfd_siginfo received;
    sigset_t all = block_every_signal();
    sigset_t pending;
    int number;
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    at_first();
    CHECK(read(fd, &received, sizeof received) == -1 && errno == EAGAIN);
    CHECK(sigpending(&pending) == 0 && sigisemptyset(&pending));
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1 && errno == EAGAIN);
    join(start_thread(witness_thread));
    for (int i = 0; i < 2; i++) {
        int sent = i ? SIGURG : SIGUSR1;
        CHECK(kill(getpid(), sent) == 0 && sigwait(&all, &number) == 0 && number == sent);
    }
    at_last();
    CHECK(kill(getpid(), SIGURG) == 0);
    spin();
    CHECK(read(fd, &received, sizeof received) > 0 && received.ssi_pid == (uint32_t)getpid());
    after_signalfd();
    CHECK(read(fd, &received, sizeof received) == -1);
}
