/* Where a walk has got to: the three registers that nearly every rule needs. */
#ifndef PROF_UNWIND_POSITION_H
#define PROF_UNWIND_POSITION_H

#include <stdbool.h>
#include <stdint.h>

struct position {
    uintptr_t address; /* Inside the frame's current instruction. */
    uintptr_t sp;
    uintptr_t bp;
    bool knows_bp;
    bool interrupted; /* Not at a call. */
};

#endif
