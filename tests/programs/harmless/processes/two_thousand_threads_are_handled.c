/* All alive at once, with few descriptors to spare. */
#include "harmless/witness.h"
#include "prof.h"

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

/* So many threads starve the shim's. On a busy machine it may then be over a second behind, which
 * is all that an exit or a flush waits. */
static void let_the_shim_catch_up(void)
{
    int64_t began_ns;
    do {
        began_ns = clock_ns(CLOCK_MONOTONIC);
        prof_flush();
    } while (clock_ns(CLOCK_MONOTONIC) - began_ns >= SECOND_NS);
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
    let_the_shim_catch_up();
    SAY("threads 2001");
}
