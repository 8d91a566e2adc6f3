/* How a query's filters show the recorded stacks. The timeline stays as it was recorded, so that
 * leak verdicts do not depend on what is hidden. All zeros changes nothing. */
#ifndef PROF_PROFILE_SHOWN_H
#define PROF_PROFILE_SHOWN_H

#include "base/array.h"
#include "base/map.h"

#define STACK_DROPPED UINT32_MAX

struct shown {
    ARRAY(uint32_t) stacks; /* By recorded stack: what stands for it, or STACK_DROPPED. */
    struct map exceptions;  /* The same, by thread and recorded stack. It outranks `stacks`. */
    bool *drops_thread;     /* May be NULL. */
};

/* Whatever reads stacks from the timeline, and not from a selection, must pass them through this.
 */
static inline uint32_t shown_stack(const struct shown *shown, uint32_t thread, uint32_t stack)
{
    if (!shown->stacks.count)
        return stack;
    uint32_t exception = map_get(&shown->exceptions, thread, stack);
    return exception != MAP_ABSENT ? exception : shown->stacks.items[stack];
}

static inline void shown_free(struct shown *shown)
{
    array_free(&shown->stacks);
    map_free(&shown->exceptions);
    free(shown->drops_thread);
}

#endif
