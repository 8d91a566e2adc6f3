/* The end of every chain of calls here. It shows up in the CPU, wall and allocation profiles. */
#ifndef PROF_TESTS_STACKS_LEAF_H
#define PROF_TESTS_STACKS_LEAF_H

#include "target.h"

/* The kernel's id for the calling thread's CPU time as ticks have counted it. */
enum { THREAD_TICKS_CLOCK = -4 };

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
    /* On a shared core a thread can run between ticks for a long while, and so get no sample. */
    for (int64_t until_ns = clock_ns(THREAD_TICKS_CLOCK) + 40 * MILLISECOND_NS;
         clock_ns(THREAD_TICKS_CLOCK) < until_ns;)
        burn(60 * MILLISECOND_NS);
    doze(100 * MILLISECOND_NS);
}

#endif
