/* Work that leaves a mark in every kind of profile. */
#ifndef PROF_TESTS_API_PHASE_H
#define PROF_TESTS_API_PHASE_H

/* Time in the kernel is unsampled until a tick finds the thread there, so a phase has little. */
#define STEPS_BETWEEN_CLOCK_READS 300000

#include "prof.h"
#include "target.h"

enum { PHASE_BYTES = 1 << 20 };

/* Runs, then sleeps, then keeps a block. */
INLINE void phase(int64_t milliseconds)
{
    BURN_UNTIL_SAMPLED(milliseconds * MILLISECOND_NS);
    doze(milliseconds * MILLISECOND_NS);
    void *block = malloc(PHASE_BYTES);
    USE(block);
}

#define PHASE(name, milliseconds)                                                                  \
    FRAME void name(void)                                                                          \
    {                                                                                              \
        phase(milliseconds);                                                                       \
    }

#endif
