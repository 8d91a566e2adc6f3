/* Turns registers and a stack into a list of frames, by applying cached rules.
 * Safe in a signal handler, inside malloc and on the helper thread, and needs little stack. */
#ifndef PROF_UNWIND_WALK_H
#define PROF_UNWIND_WALK_H

#include "unwind/lock.h"
#include "unwind/registers.h"
#include "unwind/stack_reader.h"
#include "unwind/trail.h"
#include "wire/wire.h"

/* Frames as in frame.h, innermost first. The shim's own are left out, but a signal that
 * interrupts its work gives WIRE_ADDRESS_OF_SHIM in their place. */
struct trace {
    uint32_t depth;
    bool cut;
    uint64_t frames[WIRE_STACK_MAX_FRAMES];
    uintptr_t sps[WIRE_STACK_MAX_FRAMES]; /* Where each frame's part of the stack starts. */
};

/* It starts as all zeroes. The caller fills in what comes before the trail. */
struct walk {
    enum unwind_caller caller;
    bool pc_is_return_address;
    /* The thread was doing the shim's work, so all that it called is too. */
    bool hide_shim_callees;
    struct registers registers; /* At least sp and pc. The walk uses them up. */
    struct stack_reader stack;
    struct trail trail;
    struct trace trace;
};

void walk_stack(struct walk *walk);

/* A stack also ends where it returns to this address, or where sp has reached that one.
 * libc's fibers and the loader's entry point have no table that says so. */
void walk_set_ends(uintptr_t fiber_return_address, uintptr_t first_sp);

#endif
