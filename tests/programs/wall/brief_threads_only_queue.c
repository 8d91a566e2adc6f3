/* Brief threads share one core and end without ever blocking, so they only run and queue. */
#include <pthread.h>
#include <sys/resource.h>

#include "wall/one_core.h"

enum { ROUNDS = 10, THREADS = 8 };

/* Gives its id if it never slept, as a page fault may have made it do. */
FRAME void *work(void *never_slept)
{
    struct rusage usage;
    burn(4 * MILLISECOND_NS);
    CHECK(getrusage(RUSAGE_THREAD, &usage) == 0);
    *(pid_t *)never_slept = usage.ru_nvcsw == 0 ? gettid() : 0;
    return NULL;
}

int main(void)
{
    stay_on_one_core();
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t threads[THREADS];
        pid_t never_slept[THREADS];
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_create(&threads[i], NULL, work, &never_slept[i]) == 0);
        for (int i = 0; i < THREADS; i++) {
            CHECK(pthread_join(threads[i], NULL) == 0);
            if (never_slept[i])
                printf("%d\n", never_slept[i]);
        }
    }
}
