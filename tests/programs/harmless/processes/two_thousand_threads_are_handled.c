/* All alive at once, with few descriptors to spare. */
#include "harmless/witness.h"

enum { THREADS = 2000, DESCRIPTORS = 256 };

static pthread_barrier_t everyone;

static void *meet(void *unused)
{
    void *block = malloc(1);
    USE(block);
    if (pthread_barrier_wait(&everyone))
        in_thread();
    pthread_barrier_wait(&everyone);
    free(block);
    return unused;
}

int main(void)
{
    static pthread_t threads[THREADS];
    set_limit(RLIMIT_NOFILE, DESCRIPTORS);
    pthread_barrier_init(&everyone, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(meet);
    for (int i = 0; i < THREADS; i++)
        join(threads[i]);
    SAY("threads 2001");
}
