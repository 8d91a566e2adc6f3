/* Samples, allocations, frees and mappings all leave it alone. */
#include <sys/mman.h>

#include "harmless/witness.h"

int main(void)
{
    enum { ROUNDS = 3000 };
    volatile int *error = &errno;
    *error = EDOM;
    at_first();
    for (int round = 1; round < ROUNDS; round++) {
        void *block = realloc(calloc(1, round), 2 * (size_t)round);
        USE(block);
        free(block);
        munmap(mmap(NULL, round, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), round);
    }
    block_every_signal();
    CHECK(signal(SIGURG, SIG_IGN) == SIG_DFL);
    CHECK(run_in_child(in_child) == 0);
    CHECK(*error == EDOM);
}
