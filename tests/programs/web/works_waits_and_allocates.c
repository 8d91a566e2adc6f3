/* A short run with cost in every type, so that each of the page's graphs has something to draw. */
#include "target.h"

enum { KIB = 1024, KEPT_BLOCKS = 100, KEPT_BYTES = 3 * KIB, BRIEF_BLOCKS = 200 };

static void *kept[KEPT_BLOCKS];

FRAME void keep_blocks(void)
{
    for (size_t i = 0; i < LENGTH(kept); i++)
        kept[i] = malloc(KEPT_BYTES);
    USE(kept);
}

FRAME void churn_blocks(void)
{
    for (int i = 0; i < BRIEF_BLOCKS; i++) {
        void *block = malloc(KIB);
        USE(block);
        free(block);
    }
}

FRAME void nap(void)
{
    struct timespec duration = timespec_of(300 * MILLISECOND_NS);
    CHECK(nanosleep(&duration, NULL) == 0);
}

FRAME void compute(void)
{
    BURN_UNTIL_SAMPLED(200 * MILLISECOND_NS);
}

int main(void)
{
    keep_blocks();
    churn_blocks();
    compute();
    nap();
    return 0;
}
