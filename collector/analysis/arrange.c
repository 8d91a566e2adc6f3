#include "analysis/arrange.h"

#include "analysis/remake.h"
#include "analysis/threshold.h"
#include "base/memory.h"
#include <string.h>

struct arranger {
    struct profile *profile;
    const struct query *query;
    struct indices frames;
    struct map lone_frames; /* From a frame to a location that has no other. */
};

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
            map_at(&lines, hash_mix(frame.line, (uintptr_t)frame.file), frame.function);
        if (*function == MAP_ABSENT)
            *function = frame.line ? add_line_function(code, frame, is_in_name) : frame.function;
        by_frame[i] = *function;
    }
    remake_frames(profile, by_frame, false);
    map_free(&lines);
    free(by_frame);
}

static uint32_t add_lone_frame(struct arranger *arranger, uint32_t stack, uint32_t index)
{
    struct code *code = &arranger->profile->code;
    struct frame frame = code->frames.items[index];
    uint32_t *location = map_at(&arranger->lone_frames, index, 0);
    if (*location == MAP_ABSENT)
        *location = remake_location(code, &frame, 1);
    return code_stack(code, stack, *location);
}

/* The binary of the innermost frame that has one. */
static uint32_t binary_root(struct arranger *arranger)
{
    struct code *code = &arranger->profile->code;
    uint32_t module = 0;
    for (size_t i = arranger->frames.list.count; !module && i-- > 0;)
        module = code->functions.items[code->frames.items[arranger->frames.list.items[i]].function]
                     .module;
    const char *name = module ? code->modules.items[module].name : "[no binary]";
    uint32_t *location = map_at(&arranger->lone_frames, (uintptr_t)code_name(code, name), 1);
    if (*location == MAP_ABSENT) {
        struct function group = {
            .name = code_name(code, name), .file = code_name(code, ""), .kind = FUNCTION_GROUP};
        array_push(&code->functions, group);
        *location = remake_location(
            code, &(struct frame){group.file, 0, (uint32_t)code->functions.count - 1}, 1);
    }
    return code_stack(code, 0, *location);
}

static uint32_t turn_and_group(struct arranger *arranger, uint32_t stack, bool reverses)
{
    remake_list_frames(&arranger->profile->code, stack, &arranger->frames);
    size_t count = arranger->frames.list.count;
    stack = arranger->query->groups_by_binary ? binary_root(arranger) : 0;
    for (size_t i = 0; i < count; i++)
        stack = add_lone_frame(arranger, stack,
                               arranger->frames.list.items[reverses ? count - 1 - i : i]);
    return stack;
}

/* Only stacks that have cost are worth it: every prefix of one would be a new stack of its own. */
static void turn_and_group_all(struct arranger *arranger, const struct findings *findings,
                               enum arrangement arrangement)
{
    struct profile *profile = arranger->profile;
    struct query query = *arranger->query;
    size_t count = profile->code.stacks.count;
    uint32_t *moves = memory_resize(NULL, count, sizeof *moves);
    memset(moves, UINT8_MAX, count * sizeof *moves);
    for (query.type = 0; query.type < TYPE_COUNT; query.type++) {
        if (arrangement != ARRANGE_PAGE && query.type != findings->selection->type)
            continue;
        struct selection *selection = selection_new_from(profile, &query, &findings->groundwork);
        for (size_t i = 0; i < selection->entries.count; i++) {
            uint32_t stack = selection->entries.items[i].stack;
            if (moves[stack] == STACK_DROPPED)
                moves[stack] = turn_and_group(arranger, stack,
                                              query.is_reversed && arrangement == ARRANGE_STACKS);
        }
        selection_free(selection);
    }
    remake_show(profile, moves, count);
    free(moves);
}

void arrange_apply(struct profile *profile, const struct query *query, struct findings *findings,
                   enum arrangement arrangement)
{
    bool are_stacks = arrangement == ARRANGE_STACKS;
    struct arranger arranger = {.profile = profile, .query = query};

    if (query->splits_lines)
        split_lines(profile, arrangement != ARRANGE_TABLES);
    if (query->groups_by_binary || (are_stacks && query->is_reversed))
        turn_and_group_all(&arranger, findings, arrangement);
    if (are_stacks && query->min_percent > 0)
        threshold_apply(profile, query, &findings->groundwork);
    array_free(&arranger.frames.list);
    map_free(&arranger.lone_frames);
    if (query->splits_lines || query->groups_by_binary ||
        (are_stacks && (query->is_reversed || query->min_percent > 0))) {
        selection_free(findings->selection);
        findings->selection = selection_new_from(profile, query, &findings->groundwork);
    }
}
