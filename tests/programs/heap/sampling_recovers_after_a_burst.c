/* A burst forces the gap between samples up. After a lull, a site that asks for far less than that
 * gap must be seen again. */
#include "heap/account.h"

enum { BLOCK_BYTES = 256, BURST_BLOCKS = 10 * 1000 * 1000, LULL_BLOCKS = 400, LATE_BLOCKS = 100 };

static const int64_t trickle_gap_ns = 10 * MILLISECOND_NS;

INLINE void allocate(const char *site, int blocks, int64_t gap_ns)
{
    for (int block = 0; block < blocks; block++) {
        free(checked(malloc(BLOCK_BYTES)));
        if (gap_ns > 0)
            doze(gap_ns);
    }
    account(site, BLOCK_BYTES, blocks, 0);
}

FRAME void burst(void)
{
    allocate(__func__, BURST_BLOCKS, 0);
}

FRAME void lull(void)
{
    allocate(__func__, LULL_BLOCKS, trickle_gap_ns);
}

FRAME void late(void)
{
    allocate(__func__, LATE_BLOCKS, trickle_gap_ns);
}

int main(void)
{
    burst();
    lull();
    late();
}
