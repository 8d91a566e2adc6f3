/* Threads start with everything blocked, and only later does one of them wait for signals. */
#include <poll.h>

#include "harmless/witness.h"

enum { ROUNDS = 200 };

static int pipe_ends[2];

static void *sleep_then_work(void *unused)
{
    CHECK(poll(&(struct pollfd){pipe_ends[0], POLLIN, 0}, 1, -1) == 1);
    return witness_thread(unused);
}

int main(void)
{
    const int numbers[] = {SIGURG, SIGWINCH, SIGRTMIN, SIGRTMAX};
    sigset_t all = block_every_signal();
    CHECK(pipe(pipe_ends) == 0);
    pthread_t sleeper = start_thread(sleep_then_work);
    at_first();
    for (int round = 0; round < ROUNDS; round++) {
        int sent = numbers[round % LENGTH(numbers)];
        CHECK(kill(getpid(), sent) == 0);
        burn(100 * MICROSECOND_NS);
        CHECK(sigwaitinfo(&all, NULL) == sent);
    }
    CHECK(write(pipe_ends[1], "", 1) == 1);
    join(sleeper);
    at_last();
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1 && errno == EAGAIN);
}
