/* Each signal is answered before the next is sent, so none may merge, and none may come twice. */
#include <semaphore.h>
#include <stdatomic.h>

#include "harmless/witness.h"

enum { EACH_WAY_NS = 150 * MILLISECOND_NS, MEAN_GAP_NS = 20 * MICROSECOND_NS };
enum way { HANDLER, POLLING, WAITING, WAYS };

static pthread_t receiver;
static sem_t answer;
static _Atomic int sent;
static _Atomic int arrived;
static _Atomic int last;

static void receive(int number)
{
    CHECK(number == SIGURG && ++arrived == sent);
    sem_post(&answer);
}

static void *keep_sending(void *unused)
{
    int64_t end_ns = clock_ns(CLOCK_MONOTONIC) + EACH_WAY_NS;
    while (!last) {
        burn(around(MEAN_GAP_NS));
        sent++;
        last = clock_ns(CLOCK_MONOTONIC) > end_ns ? sent : 0;
        CHECK(pthread_kill(receiver, SIGURG) == 0 && sem_wait(&answer) == 0);
    }
    return unused;
}

int main(void)
{
    siginfo_t info;
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    sem_init(&answer, 0, 0);
    signal(SIGURG, receive);
    receiver = pthread_self();
    for (int way = 0; way < WAYS; way++) {
        last = 0;
        sigprocmask(way == HANDLER ? SIG_UNBLOCK : SIG_BLOCK, &urgent, NULL);
        pthread_t sender = start_thread(keep_sending);
        while (!last || arrived < last) {
            const struct timespec *timeout = way == POLLING ? &(struct timespec){0} : NULL;
            if (way == HANDLER || sigtimedwait(&urgent, &info, timeout) < 0)
                continue;
            CHECK(info.si_code == SI_USER && info.si_pid == getpid());
            receive(info.si_signo);
        }
        join(sender);
        sigprocmask(SIG_UNBLOCK, &urgent, NULL);
        at_last();
    }
}
