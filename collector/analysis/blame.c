#include "analysis/blame.h"

#include <string.h>

#include "analysis/function_names.h"
#include "base/memory.h"
#include "profile/system.h"

/* In a stripped library, an exported wrapper reaches malloc through a few unnamed functions. */
enum { WRAPPER_REACH = 2 };

struct blamer {
    const struct code *code;
    bool *is_wrapper;    /* By function. */
    struct blame *known; /* By stack; its frame is 0 until it is first asked for. */
    bool is_allocation;
    bool has_scripts;
};

/* A stack's frames, from the innermost. `frame` is 0 after the last. */
struct walk {
    uint32_t stack;
    uint32_t frame;
};

struct blamer *blamer_new(const struct code *code, bool is_allocation)
{
    struct blamer *blamer = memory_zeroed(1, sizeof *blamer);
    blamer->code = code;
    blamer->is_allocation = is_allocation;
    blamer->known = memory_zeroed(code->stacks.count, sizeof *blamer->known);
    blamer->is_wrapper = memory_zeroed(code->functions.count, sizeof *blamer->is_wrapper);
    for (size_t i = 0; i < code->functions.count; i++) {
        const struct function *function = &code->functions.items[i];
        blamer->has_scripts |= function->language != LANGUAGE_NATIVE;
        blamer->is_wrapper[i] = is_allocation && function->kind == FUNCTION_NAMED &&
                                !function->is_system && name_is_of_wrapper(function->name);
    }
    return blamer;
}

void blamer_free(struct blamer *blamer)
{
    if (!blamer)
        return;
    free(blamer->known);
    free(blamer->is_wrapper);
    free(blamer);
}

static struct walk walk_from(const struct code *code, uint32_t stack)
{
    const struct location *location = code_innermost(code, stack);
    return (struct walk){
        stack, location->frame_count ? location->first_frame + location->frame_count - 1 : 0};
}

static struct walk walk_out(const struct code *code, struct walk walk)
{
    const struct stack *stack = &code->stacks.items[walk.stack];
    if (walk.frame > code->locations.items[stack->location].first_frame)
        return (struct walk){walk.stack, walk.frame - 1};
    return walk_from(code, stack->parent);
}

static uint32_t function_at(const struct code *code, struct walk walk)
{
    return code->frames.items[walk.frame].function;
}

static bool is_inside_wrapper(const struct blamer *blamer, struct walk walk)
{
    const struct code *code = blamer->code;
    /* What is inlined into a wrapper is part of it. */
    for (struct walk outer = walk; outer.frame && outer.stack == walk.stack;
         outer = walk_out(code, outer)) {
        if (blamer->is_wrapper[function_at(code, outer)])
            return true;
    }
    for (int reach = WRAPPER_REACH; walk.frame; walk = walk_out(code, walk)) {
        uint32_t function = function_at(code, walk);
        if (code->functions.items[function].kind != FUNCTION_UNNAMED || !reach--)
            return blamer->is_wrapper[function];
    }
    return false;
}

/* In a stripped program a wrapper has no name to be known by, and only its callers tell its
 * allocations apart. */
static uint32_t find_caller(const struct blamer *blamer, struct walk walk)
{
    const struct code *code = blamer->code;
    uint32_t callee = function_at(code, walk);
    uint32_t unnamed = 0;
    for (; walk.frame; walk = walk_out(code, walk)) {
        uint32_t index = function_at(code, walk);
        const struct function *function = &code->functions.items[index];
        if (index == callee || function->is_system)
            continue;
        if (function->kind == FUNCTION_NAMED)
            return index;
        if (function->kind == FUNCTION_UNNAMED && !unnamed && blamer->is_allocation)
            unnamed = index;
    }
    return unnamed;
}

/* A library with no source says less than the line of the script that called it. The frame is 0
 * if there is no such script, or if the user's native source comes first. */
static struct blame find_script(const struct blamer *blamer, struct walk walk)
{
    const struct code *code = blamer->code;
    uint32_t entry = 0;
    for (; walk.frame; walk = walk_out(code, walk)) {
        uint32_t index = function_at(code, walk);
        const struct function *function = &code->functions.items[index];
        if (function->is_system || function->kind == FUNCTION_LABEL)
            continue;
        if (function->language != LANGUAGE_NATIVE)
            return (struct blame){walk.frame, entry, find_caller(blamer, walk)};
        if (*function->file)
            break;
        if (function->kind == FUNCTION_NAMED || !entry)
            entry = index;
    }
    return (struct blame){0};
}

static struct blame blame_own_frame(const struct blamer *blamer, struct walk walk, uint32_t via)
{
    const struct code *code = blamer->code;
    bool is_native = code->functions.items[function_at(code, walk)].language == LANGUAGE_NATIVE;
    struct blame script =
        is_native && blamer->has_scripts ? find_script(blamer, walk) : (struct blame){0};
    return script.frame ? script : (struct blame){walk.frame, via, find_caller(blamer, walk)};
}

static struct blame find_blame(const struct blamer *blamer, uint32_t stack)
{
    const struct code *code = blamer->code;
    struct walk innermost = walk_from(code, stack);
    if (strcmp(code->functions.items[function_at(code, innermost)].name, LABEL_PROFILER) == 0)
        return (struct blame){.frame = innermost.frame};
    uint32_t innermost_code = 0;
    uint32_t via = 0;
    /* With none of the user's code, an interpreter's own says more than libc's does. */
    struct blame interpreter = {0};
    for (struct walk walk = innermost; walk.frame; walk = walk_out(code, walk)) {
        uint32_t index = function_at(code, walk);
        const struct function *function = &code->functions.items[index];
        if (function->kind == FUNCTION_LABEL)
            continue;
        if (!innermost_code)
            innermost_code = walk.frame;
        if (!function->is_system && !is_inside_wrapper(blamer, walk))
            return blame_own_frame(blamer, walk, via);
        if (!interpreter.frame && function->kind == FUNCTION_NAMED &&
            system_is_interpreter(&code->modules.items[function->module]))
            interpreter = (struct blame){walk.frame, via, 0};
        if (function->kind == FUNCTION_NAMED ? !name_is_of_dispatcher(function->name) : !via)
            via = index;
    }
    if (interpreter.frame)
        return interpreter;
    return (struct blame){.frame = innermost_code ? innermost_code : innermost.frame};
}

struct blame blamer_find(struct blamer *blamer, uint32_t stack)
{
    if (!blamer->known[stack].frame)
        blamer->known[stack] = find_blame(blamer, stack);
    return blamer->known[stack];
}
