/* With everything blocked, waits that unblock it all still run to their timeout. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "harmless/witness.h"

static volatile sig_atomic_t alarms;

static void count_alarm(int number)
{
    alarms += number == SIGALRM;
}

int main(void)
{
    struct timespec brief = timespec_of(MILLISECOND_NS);
    struct timeval timeout = {.tv_usec = 1};
    struct epoll_event event;
    sigset_t none;
    int pair[2];
    sigemptyset(&none);
    signal(SIGALRM, count_alarm);
    block_every_signal();
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    CHECK(setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    at_first();
    CHECK(ppoll(NULL, 0, &brief, &none) == 0);
    spin();
    CHECK(pselect(0, NULL, NULL, NULL, &brief, &none) == 0);
    CHECK(epoll_pwait(epoll_create1(0), &event, 1, 1, &none) == 0);
    CHECK(read(pair[0], &event, 1) == -1 && errno == EAGAIN);
    at_last();
    ualarm(1, 0);
    CHECK(sigsuspend(&none) == -1 && alarms == 1);
}
