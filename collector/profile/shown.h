/* How a query's filters show the recorded stacks. The timeline stays as it was recorded, so that
 * leak verdicts do not depend on what is hidden. All zeros changes nothing. */
#ifndef PROF_PROFILE_SHOWN_H
#define PROF_PROFILE_SHOWN_H

#include "base/array.h"
#include "base/map.h"

#define STACK_DROPPED UINT32_MAX

struct shown {
    ARRAY(uint32_t) stacks; /* By recorded stack: what stands for it, or STACK_DROPPED. */
    struct map groups;  /* Then, from a thread and that stack, to it under the roots of a group. */
    struct map cuts;    /* Then likewise, to a shorter one. */
    bool *drops_thread; /* May be NULL. */
};

/* Whatever reads stacks from the timeline, and not from a selection, must pass them through this.
 */
static inline uint32_t shown_stack(const struct shown *shown, uint32_t thread, uint32_t stack)
{
    stack = shown->stacks.count ? shown->stacks.items[stack] : stack;
    uint32_t grouped = shown->groups.count ? map_get(&shown->groups, thread, stack) : stack;
    stack = grouped != MAP_ABSENT ? grouped : STACK_DROPPED;
    uint32_t cut = shown->cuts.count ? map_get(&shown->cuts, thread, stack) : MAP_ABSENT;
    return cut != MAP_ABSENT ? cut : stack;
}

static inline void shown_free(struct shown *shown)
{
    array_free(&shown->stacks);
    map_free(&shown->groups);
    map_free(&shown->cuts);
    free(shown->drops_thread);
}

#endif
