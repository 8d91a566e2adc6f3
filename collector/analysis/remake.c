#include "analysis/remake.h"

#include "base/memory.h"

void remake_list_frames(const struct code *code, uint32_t stack, struct indices *frames)
{
    size_t count = 0;
    for (uint32_t at = stack; at; at = code->stacks.items[at].parent)
        count += code->locations.items[code->stacks.items[at].location].frame_count;
    array_reserve(&frames->list, count);
    frames->list.count = count;
    for (uint32_t at = stack; at; at = code->stacks.items[at].parent) {
        const struct location *location = code_innermost(code, at);
        for (uint32_t i = location->frame_count; i-- > 0;)
            frames->list.items[--count] = location->first_frame + i;
    }
}

uint32_t remake_location(struct code *code, const struct frame *frames, size_t count)
{
    struct location location = {.module = code->functions.items[frames[0].function].module,
                                .first_frame = (uint32_t)code->frames.count,
                                .frame_count = (uint16_t)count,
                                .is_stored = true};
    for (size_t i = 0; i < count; i++)
        array_push(&code->frames, frames[i]);
    array_push(&code->locations, location);
    return (uint32_t)code->locations.count - 1;
}

/* 0 if no frame is left. With `caller`, frames of the function before them are left out too. */
static uint32_t rewrite_location(struct code *code, uint32_t index, const uint32_t *by_frame,
                                 bool folds_recursion, uint32_t caller)
{
    struct location old = code->locations.items[index];
    struct frame frames[LOCATION_MAX_FRAMES];
    size_t count = 0;
    bool is_changed = false;
    for (uint32_t i = old.first_frame;
         i < old.first_frame + old.frame_count && count < LOCATION_MAX_FRAMES; i++) {
        bool is_kept = by_frame[i] && !(folds_recursion && by_frame[i] == caller);
        is_changed |= !is_kept || by_frame[i] != code->frames.items[i].function;
        if (!is_kept)
            continue;
        frames[count] = code->frames.items[i];
        frames[count++].function = caller = by_frame[i];
    }
    if (!is_changed)
        return index;
    return count ? remake_location(code, frames, count) : 0;
}

static uint32_t leaf_function(const struct code *code, uint32_t stack)
{
    const struct location *leaf = code_innermost(code, stack);
    return leaf->frame_count
               ? code->frames.items[leaf->first_frame + leaf->frame_count - 1].function
               : 0;
}

void remake_frames(struct profile *profile, const uint32_t *by_frame, bool folds_recursion)
{
    struct code *code = &profile->code;
    size_t count = code->stacks.count;
    uint32_t *moves = memory_zeroed(count, sizeof *moves);
    struct map rewritten = {0};
    for (uint32_t i = 1; i < count; i++) {
        struct stack stack = code->stacks.items[i];
        uint32_t parent = moves[stack.parent];
        uint32_t caller = folds_recursion ? leaf_function(code, parent) : 0;
        uint32_t *location = map_at(&rewritten, stack.location, caller);
        if (*location == MAP_ABSENT)
            *location = rewrite_location(code, stack.location, by_frame, folds_recursion, caller);
        moves[i] = *location ? code_stack(code, parent, *location) : parent;
    }
    uint32_t hidden = code_labelled_stack(code, 0, LABEL_HIDDEN);
    for (uint32_t i = 1; i < count; i++)
        moves[i] = moves[i] ? moves[i] : hidden;
    remake_show(profile, moves, count);
    map_free(&rewritten);
    free(moves);
}

void remake_show(struct profile *profile, const uint32_t *moves, size_t count)
{
    struct shown *shown = &profile->shown;
    if (!shown->stacks.count) {
        for (uint32_t i = 0; i < count; i++)
            array_push(&shown->stacks, i);
    }
    for (size_t i = 0; i < shown->stacks.count; i++) {
        if (shown->stacks.items[i] != STACK_DROPPED)
            shown->stacks.items[i] = moves[shown->stacks.items[i]];
    }
}
