/* Calls that a signal would end early, each entered just as the thread's CPU timer may be due,
 * while another thread takes samples flat out. Counts those that fail or return too soon. */
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "truth.h"

enum { ROUNDS = 150, WAIT_MS = 1, WAIT_US = 1000 * WAIT_MS };

static const struct timespec wait_time = {.tv_nsec = WAIT_MS * MILLISECOND_NS};
static atomic_bool finished;
static int idle_epoll;

static bool whole_nanosleep(void)
{
    return nanosleep(&wait_time, NULL) == 0;
}

static bool whole_clock_nanosleep(void)
{
    return clock_nanosleep(CLOCK_MONOTONIC, 0, &wait_time, NULL) == 0;
}

static bool whole_poll(void)
{
    return poll(NULL, 0, WAIT_MS) == 0;
}

/* A signal left pending while all were blocked would end this at once. */
static bool whole_ppoll(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_BLOCK, &all, &before) == 0);
    burn(around(200 * MICROSECOND_NS));
    bool whole = ppoll(NULL, 0, &wait_time, &before) == 0;
    CHECK(pthread_sigmask(SIG_SETMASK, &before, NULL) == 0);
    return whole;
}

static bool whole_select(void)
{
    struct timeval timeout = {.tv_usec = WAIT_US};
    return select(0, NULL, NULL, NULL, &timeout) == 0;
}

static bool whole_epoll_wait(void)
{
    struct epoll_event event;
    return epoll_wait(idle_epoll, &event, 1, WAIT_MS) == 0;
}

static bool whole_sem_clockwait(void)
{
    sem_t empty;
    CHECK(sem_init(&empty, 0, 0) == 0);
    struct timespec deadline = timespec_of(clock_ns(CLOCK_MONOTONIC) + wait_time.tv_nsec);
    return sem_clockwait(&empty, CLOCK_MONOTONIC, &deadline) != 0 && errno == ETIMEDOUT;
}

FRAME void try_wait(const char *name, bool (*wait)(void))
{
    burn(around(300 * MICROSECOND_NS));
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    bool whole = wait() && clock_ns(CLOCK_MONOTONIC) - start_ns >= wait_time.tv_nsec;
    truth_add(name, "cut_short", !whole);
}

FRAME void *keep_busy(void *unused)
{
    while (!finished)
        burn(MILLISECOND_NS);
    return unused;
}

int main(void)
{
    idle_epoll = epoll_create1(0);
    pthread_t busy;
    CHECK(pthread_create(&busy, NULL, keep_busy, NULL) == 0);
    for (int round = 0; round < ROUNDS; round++) {
        try_wait("nanosleep", whole_nanosleep);
        try_wait("clock_nanosleep", whole_clock_nanosleep);
        try_wait("poll", whole_poll);
        try_wait("ppoll", whole_ppoll);
        try_wait("select", whole_select);
        try_wait("epoll_wait", whole_epoll_wait);
        try_wait("sem_clockwait", whole_sem_clockwait);
    }
    finished = true;
    CHECK(pthread_join(busy, NULL) == 0);
}
