/* Other threads allocate, map and unwind all the while, so any lock may be held at the fork. */
#include <sys/mman.h>

#include "harmless/witness.h"

enum { FORKS = 60, BLOCKS = 64, MAX_BYTES = 100000 };

static _Atomic bool done;

static void churn(void)
{
    void *blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++)
        CHECK((blocks[i] = malloc(1 + i * i * i % MAX_BYTES)));
    for (size_t i = 0; i < BLOCKS; i++)
        free(blocks[i]);
    munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
}

static void *keep_churning(void *unused)
{
    while (!done)
        churn();
    return unused;
}

static void *keep_forking(void *unused)
{
    for (int i = 0; i < FORKS / 2; i++)
        CHECK(run_in_child(churn) == 0);
    return unused;
}

int main(void)
{
    pthread_t churner = start_thread(keep_churning);
    pthread_t forker = start_thread(keep_forking);
    keep_forking(NULL);
    join(forker);
    CHECK(run_in_child(in_child) == 0);
    done = true;
    join(churner);
}
