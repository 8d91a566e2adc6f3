/* Steps through the frames of a stack from the innermost, inlined ones included. */
#ifndef PROF_ANALYSIS_FRAME_WALK_H
#define PROF_ANALYSIS_FRAME_WALK_H

#include "profile/code.h"

struct walk {
    uint32_t stack; /* Its innermost location holds the frame. */
    uint32_t frame; /* 0 after the last. */
};

static inline struct walk walk_from(const struct code *code, uint32_t stack)
{
    const struct location *location = code_innermost(code, stack);
    return (struct walk){
        stack, location->frame_count ? location->first_frame + location->frame_count - 1 : 0};
}

static inline struct walk walk_out(const struct code *code, struct walk walk)
{
    const struct stack *stack = &code->stacks.items[walk.stack];
    if (walk.frame > code->locations.items[stack->location].first_frame)
        return (struct walk){walk.stack, walk.frame - 1};
    return walk_from(code, stack->parent);
}

static inline uint32_t walk_index(const struct code *code, struct walk walk)
{
    return code->frames.items[walk.frame].function;
}

static inline const struct function *walk_function(const struct code *code, struct walk walk)
{
    return &code->functions.items[walk_index(code, walk)];
}

#endif
