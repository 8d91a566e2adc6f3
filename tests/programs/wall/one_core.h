/* Makes threads contend, however many cores the machine has. */
#ifndef PROF_TESTS_WALL_ONE_CORE_H
#define PROF_TESTS_WALL_ONE_CORE_H

#include <sched.h>

#include "target.h"

/* Holds for the caller, and for the threads that it starts later. */
INLINE void stay_on_one_core(void)
{
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET(sched_getcpu(), &one_core);
    CHECK(sched_setaffinity(0, sizeof one_core, &one_core) == 0);
}

#endif
