/* A pool starts late and mostly waits for jobs, while the main thread waits for a lookup. */
#include <pthread.h>
#include <semaphore.h>

#include "target.h"

enum { POOL_THREADS = 4, ROUNDS = 4 };

static sem_t jobs;

FRAME void run_job(void)
{
    doze(40 * MILLISECOND_NS);
}

FRAME void *serve_jobs(void *unused)
{
    while (sem_wait(&jobs) == 0)
        run_job();
    return unused;
}

FRAME void slow_lookup(void)
{
    doze(300 * MILLISECOND_NS);
}

int main(void)
{
    pthread_t thread;
    CHECK(sem_init(&jobs, 0, 0) == 0);
    for (int round = 0; round <= ROUNDS; round++) {
        for (int i = 0; i < POOL_THREADS && round == 2; i++)
            CHECK(pthread_create(&thread, NULL, serve_jobs, NULL) == 0);
        for (int i = 0; i < POOL_THREADS && round >= 2; i++)
            CHECK(sem_post(&jobs) == 0);
        slow_lookup();
    }
    return 0;
}
