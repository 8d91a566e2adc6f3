/* Threads allocate, free, map and fail to reallocate from many deep stacks, so that stacks are
 * reclaimed under them again and again. */
#include <sys/mman.h>

#include "heap/account.h"
#include "heap/paths.h"
#include "prof.h"

enum { THREADS = 4, ROUNDS = 10, PATHS = 400, DEPTH = 120, BYTES = 64, KEPT_ONE_IN = 50 };

static _Thread_local void *last_kept;
static pthread_barrier_t round_ends;

FRAME void passing(void)
{
    free(TEMPORARY(BYTES, malloc(BYTES)));
    volatile size_t too_much = SIZE_MAX / 2;
    CHECK(!realloc(last_kept, too_much));
}

FRAME void lasting(void)
{
    last_kept = LASTING(BYTES, malloc(BYTES));
}

FRAME void mapping(void)
{
    CHECK(mmap(NULL, getpagesize(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    truth_add(__func__, "mapped", getpagesize());
}

FRAME void *work(void *thread)
{
    uint32_t first = (uint32_t)(uintptr_t)thread * PATHS;
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t path = first; path < first + PATHS; path++) {
            follow_path(path, DEPTH, passing);
            if (path % KEPT_ONE_IN == (uint32_t)round) {
                follow_path(path, DEPTH, lasting);
                follow_path(path, DEPTH, mapping);
            }
        }
        /* However busy the machine, the helper gets a turn while no thread is pinned. */
        if (pthread_barrier_wait(&round_ends))
            prof_flush();
        pthread_barrier_wait(&round_ends);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&round_ends, NULL, THREADS);
    for (uintptr_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
