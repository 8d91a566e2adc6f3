/* Four threads never free their arguments of 900 bytes. Two are joined, and two are detached.
 * A fifth has ended with a result, and can still be joined. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>

#include "node.h"

enum { THREADS = 5 };

static sem_t started;
static pthread_barrier_t together;
static pthread_t threads[THREADS];
static pid_t tids[THREADS];

FRAME void *work(void *argument)
{
    static int count;
    tids[count++] = gettid();
    sem_post(&started);
    pthread_barrier_wait(&together);
    return argument ? NULL : node_new(300, NULL);
}

FRAME void start(int index)
{
    void *argument = index < THREADS - 1 ? node_new(900, NULL) : NULL;
    CHECK(pthread_create(&threads[index], NULL, work, argument) == 0 && sem_wait(&started) == 0);
}

int main(void)
{
    CHECK(sem_init(&started, 0, 0) == 0 && pthread_barrier_init(&together, NULL, THREADS) == 0);
    for (int i = 0; i < THREADS; i++)
        start(i);
    for (int i = 0; i < THREADS - 1; i++)
        CHECK((i % 2 ? pthread_detach(threads[i]) : pthread_join(threads[i], NULL)) == 0);
    for (int i = 0; i < THREADS; i++) {
        while (tgkill(getpid(), tids[i], 0) == 0)
            sched_yield();
    }
    return 0;
}
