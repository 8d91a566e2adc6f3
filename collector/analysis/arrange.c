#include "analysis/arrange.h"

#include "analysis/groups.h"
#include "analysis/remake.h"
#include "analysis/threshold.h"
#include "base/memory.h"
#include "base/strings.h"

static uint32_t add_line_function(struct code *code, struct frame frame, bool is_in_name)
{
    struct function function = code->functions.items[frame.function];
    function.file = frame.file;
    function.line = frame.line;
    if (is_in_name) {
        char *name =
            memory_format("%s (%s:%u)", function.name, path_base_name(frame.file), frame.line);
        function.name = code_name(code, name);
        free(name);
    }
    array_push(&code->functions, function);
    return (uint32_t)code->functions.count - 1;
}

static void split_lines(struct profile *profile, bool is_in_name)
{
    struct code *code = &profile->code;
    uint32_t *by_frame = memory_zeroed(code->frames.count, sizeof *by_frame);
    struct map lines = {0};
    for (size_t i = 1; i < code->frames.count; i++) {
        struct frame frame = code->frames.items[i];
        uint32_t *function =
            map_at(&lines, hash_pair((uintptr_t)frame.file, frame.line), frame.function);
        if (*function == MAP_ABSENT)
            *function = frame.line ? add_line_function(code, frame, is_in_name) : frame.function;
        by_frame[i] = *function;
    }
    remake_frames(profile, by_frame, false);
    map_free(&lines);
    free(by_frame);
}

/* `lone_frames` leads from a frame to a location that has no other. */
static uint32_t reverse_stack(struct code *code, uint32_t stack, struct map *lone_frames)
{
    struct indices frames = {0};
    remake_list_frames(code, stack, &frames);
    stack = 0;
    for (size_t i = frames.list.count; i-- > 0;) {
        struct frame frame = code->frames.items[frames.list.items[i]];
        uint32_t *location = map_at(lone_frames, frames.list.items[i], 0);
        if (*location == MAP_ABSENT)
            *location = remake_location(code, &frame, 1);
        stack = code_stack(code, stack, *location);
    }
    array_free(&frames.list);
    return stack;
}

/* Only stacks that have cost are turned: every prefix of one would be a new stack of its own. */
static void reverse(struct profile *profile, const struct query *query,
                    const struct groundwork *groundwork)
{
    struct selection *selection = selection_new_from(profile, query, groundwork);
    struct map lone_frames = {0};
    size_t count = profile->code.stacks.count;
    uint32_t *moves = memory_resize(NULL, count, sizeof *moves);
    for (size_t i = 0; i < count; i++)
        moves[i] = STACK_DROPPED;
    for (size_t i = 0; i < selection->entries.count; i++) {
        uint32_t stack = selection->entries.items[i].stack;
        if (moves[stack] == STACK_DROPPED)
            moves[stack] = reverse_stack(&profile->code, stack, &lone_frames);
    }
    remake_show(profile, moves, count);
    free(moves);
    map_free(&lone_frames);
    selection_free(selection);
}

void arrange_apply(struct profile *profile, const struct query *asked, struct findings *findings,
                   enum arrangement arrangement)
{
    struct query query = *asked;
    if (arrangement != ARRANGE_STACKS) {
        query.is_reversed = false;
        query.min_percent = 0;
    }
    bool has_groups = query.group_origin || query.group_label;
    if (!query.splits_lines && !query.is_reversed && !has_groups && query.min_percent <= 0)
        return;

    if (query.splits_lines)
        split_lines(profile, arrangement != ARRANGE_TABLES);
    if (query.is_reversed)
        reverse(profile, &query, &findings->groundwork);
    if (has_groups)
        groups_apply(profile, &query, &findings->groundwork, arrangement == ARRANGE_PAGE);
    if (query.min_percent > 0)
        threshold_apply(profile, &query, &findings->groundwork);
    selection_free(findings->selection);
    findings->selection = selection_new_from(profile, &query, &findings->groundwork);
}
