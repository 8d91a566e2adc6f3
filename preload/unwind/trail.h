/* The steps that the last walk took, to guess the next one's by. One walk at a time owns a trail.
 * Looking up a rule must wait for the return address, which waits for the rule before. Reading the
 * rules off a trail does not, so the processor runs ahead and checks the addresses afterwards. */
#ifndef PROF_UNWIND_TRAIL_H
#define PROF_UNWIND_TRAIL_H

#include "unwind/frame.h"
#include "unwind/position.h"
#include "unwind/rule.h"
#include "unwind/stack_reader.h"

enum { TRAIL_STEPS = 96 };

/* Only a rule by offsets, of a module that cannot be unloaded. */
struct trail_step {
    uint64_t frame;
    struct rule rule;
    uintptr_t sp;
};

/* It starts as all zeroes. */
struct trail {
    const struct trail_step *old; /* The first of the last walk's that this one has not passed. */
    struct trail_step *fresh;
    struct trail_step *fresh_end;
    unsigned last;
    struct trail_step lists[2][TRAIL_STEPS + 1]; /* Each ends with an sp of 0. */
};

PROF_INLINE void trail_begin(struct trail *trail)
{
    trail->old = trail->lists[trail->last];
    trail->fresh = trail->lists[!trail->last];
    trail->fresh_end = trail->fresh + TRAIL_STEPS;
}

PROF_INLINE void trail_add(struct trail *trail, struct trail_step step)
{
    if (!(step.rule.flags & (RULE_IN_SHIM | RULE_UNLOADABLE)) && trail->fresh < trail->fresh_end)
        *trail->fresh++ = step;
}

/* Whether the last walk came this way. */
PROF_INLINE bool trail_is_met(struct trail *trail, const struct position *at)
{
    while (trail->old->sp && trail->old->sp < at->sp)
        trail->old++;
    return trail->old->sp == at->sp && at->sp && frame_address(trail->old->frame) == at->address;
}

/* Steps on while the stack agrees, and gives the number of frames that it stored: at most
 * TRAIL_STEPS. It makes no system call. */
uint32_t trail_follow(struct trail *trail, struct position *at, const struct stack_reader *stack,
                      uint64_t *frames, uintptr_t *sps);

PROF_INLINE void trail_end(struct trail *trail)
{
    trail->fresh->sp = 0;
    trail->last = !trail->last;
}

#endif
