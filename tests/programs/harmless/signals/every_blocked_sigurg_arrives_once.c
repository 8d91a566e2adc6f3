/* Ticks land all over the path of a blocked SIGURG, however the program then takes it. */
#include <sys/signalfd.h>

#include "harmless/witness.h"

enum { EACH_WAY_NS = 150 * MILLISECOND_NS };
enum way { HANDLER, SIGTIMEDWAIT, SIGNALFD, WAYS };

static volatile sig_atomic_t handled;

static void count(int number)
{
    handled += number == SIGURG;
}

int main(void)
{
    struct signalfd_siginfo received;
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    int fd = signalfd(-1, &urgent, SFD_NONBLOCK);
    signal(SIGURG, count);
    for (int way = 0; way < WAYS; way++) {
        for (int64_t end_ns = thread_cpu_ns() + EACH_WAY_NS; thread_cpu_ns() < end_ns;) {
            sigprocmask(SIG_BLOCK, &urgent, NULL);
            raise(SIGURG);
            if (way != HANDLER)
                raise(SIGURG);
            CHECK(handled == 0);
            CHECK(way != SIGTIMEDWAIT ||
                  sigtimedwait(&urgent, NULL, &(struct timespec){0}) == SIGURG);
            CHECK(way != SIGNALFD || read(fd, &received, sizeof received) > 0);
            sigprocmask(SIG_UNBLOCK, &urgent, NULL);
            CHECK(handled == (way == HANDLER));
            handled = 0;
        }
        at_last();
        CHECK(handled == 0);
    }
}
