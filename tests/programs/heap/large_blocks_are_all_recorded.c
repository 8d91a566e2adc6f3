/* A burst of small blocks forces the gap between samples up, and more are kept than the live table
 * holds. Large blocks are kept among them, beside a loop that frees each of its own. Untouched,
 * they cost no memory. */
#include "heap/account.h"

enum {
    SMALL_BYTES = 64,
    BURST_BLOCKS = 3 * 1000 * 1000,
    LARGE_BYTES = 1000 * 1000,
    KEPT_BLOCKS = 400,
    LOOPS_PER_KEPT = 500,
    HOARDED_BLOCKS = 3000
};

FRAME void burst(void)
{
    for (int block = 0; block < BURST_BLOCKS; block++)
        checked(malloc(SMALL_BYTES));
}

FRAME void kept(void)
{
    LASTING(LARGE_BYTES, malloc(LARGE_BYTES));
}

FRAME void looping(void)
{
    for (int block = 0; block < LOOPS_PER_KEPT; block++)
        free(checked(malloc(LARGE_BYTES / 2)));
    account(__func__, LARGE_BYTES / 2, LOOPS_PER_KEPT, 0);
}

FRAME void hoarded(void)
{
    for (int block = 0; block < HOARDED_BLOCKS; block++)
        LASTING(LARGE_BYTES / 2, malloc(LARGE_BYTES / 2));
}

int main(void)
{
    burst();
    for (int block = 0; block < KEPT_BLOCKS; block++) {
        looping();
        kept();
    }
    hoarded();
    burst();
}
