/* Does next to nothing itself, so that with an exact heap most of its time is the shim's. */
#include "target.h"

enum { BLOCKS_A_ROUND = 10000, BLOCK_BYTES = 64 };

static const int64_t run_ns = 600 * MILLISECOND_NS;

FRAME void churn(void)
{
    for (int i = 0; i < BLOCKS_A_ROUND; i++) {
        void *block = malloc(BLOCK_BYTES);
        USE(block);
        free(block);
    }
}

int main(void)
{
    while (thread_cpu_ns() < run_ns)
        churn();
}
