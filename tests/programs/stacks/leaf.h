/* The end of every chain of calls here. It shows up in the CPU, wall and allocation profiles. */
#ifndef PROF_TESTS_STACKS_LEAF_H
#define PROF_TESTS_STACKS_LEAF_H

#include "target.h"

FRAME void allocate(void)
{
    enum { BLOCK_BYTES = 12345 };
    void *block = malloc(BLOCK_BYTES);
    USE(block);
    free(block);
}

FRAME void leaf(void)
{
    allocate();
    BURN_UNTIL_SAMPLED(60 * MILLISECOND_NS);
    doze(100 * MILLISECOND_NS);
}

#endif
