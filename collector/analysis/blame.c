#include "analysis/blame.h"

#include <string.h>

#include "analysis/frame_walk.h"
#include "analysis/function_names.h"
#include "base/memory.h"
#include "base/strings.h"
#include "profile/package.h"
#include "profile/system.h"

/* In a stripped library, an exported wrapper reaches malloc through a few unnamed functions. */
enum { WRAPPER_REACH = 2 };

struct blamer {
    const struct code *code;
    bool *is_wrapper;    /* By function. */
    bool *is_packaged;   /* Likewise. */
    struct blame *known; /* By stack; its frame is 0 until it is first asked for. */
    bool is_allocation;
    bool has_scripts;
    bool is_for_summary;
};

/* The few lines that pip writes to start an installed program. */
static bool is_launcher(const struct function *function)
{
    const char *name = path_base_name(function->file);
    size_t folder_length = (size_t)(name - function->file);
    return strcmp(function->name, "<module>") == 0 && !strchr(name, '.') &&
           folder_length >= strlen("/bin/") && string_starts_with(name - strlen("/bin/"), "/bin/");
}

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

struct blamer *blamer_new_for_summary(const struct code *code, bool is_allocation)
{
    struct blamer *blamer = blamer_new(code, is_allocation);
    blamer->is_for_summary = true;
    blamer->is_packaged = memory_zeroed(code->functions.count, sizeof *blamer->is_packaged);
    for (size_t i = 0; i < code->functions.count; i++) {
        const struct function *function = &code->functions.items[i];
        blamer->is_packaged[i] = package_holds(code, function) || is_launcher(function);
    }
    return blamer;
}

void blamer_free(struct blamer *blamer)
{
    if (!blamer)
        return;
    free(blamer->known);
    free(blamer->is_wrapper);
    free(blamer->is_packaged);
    free(blamer);
}

static bool is_inside_wrapper(const struct blamer *blamer, struct walk walk)
{
    const struct code *code = blamer->code;
    /* What is inlined into a wrapper is part of it. */
    for (struct walk outer = walk; outer.frame && outer.stack == walk.stack;
         outer = walk_out(code, outer)) {
        if (blamer->is_wrapper[walk_index(code, outer)])
            return true;
    }
    for (int reach = WRAPPER_REACH; walk.frame; walk = walk_out(code, walk)) {
        uint32_t function = walk_index(code, walk);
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
    uint32_t callee = walk_index(code, walk);
    uint32_t unnamed = 0;
    for (; walk.frame; walk = walk_out(code, walk)) {
        uint32_t index = walk_index(code, walk);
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

static struct blame blame_at(const struct blamer *blamer, struct walk walk, uint32_t via)
{
    return (struct blame){
        .frame = walk.frame, .stack = walk.stack, .via = via, .caller = find_caller(blamer, walk)};
}

/* A library with no source says less than the line of the script that called it. The frame is 0
 * if there is no such script, or if the user's native source comes first. */
static struct blame find_script(const struct blamer *blamer, struct walk walk)
{
    const struct code *code = blamer->code;
    uint32_t entry = 0;
    for (; walk.frame; walk = walk_out(code, walk)) {
        uint32_t index = walk_index(code, walk);
        const struct function *function = &code->functions.items[index];
        if (function->is_system || function->kind == FUNCTION_LABEL)
            continue;
        if (function->language != LANGUAGE_NATIVE)
            return blame_at(blamer, walk, entry);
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
    bool is_native = code->functions.items[walk_index(code, walk)].language == LANGUAGE_NATIVE;
    struct blame script =
        is_native && blamer->has_scripts ? find_script(blamer, walk) : (struct blame){0};
    return script.frame ? script : blame_at(blamer, walk, via);
}

static struct blame find_blame(const struct blamer *blamer, uint32_t stack)
{
    const struct code *code = blamer->code;
    struct walk innermost = walk_from(code, stack);
    if (strcmp(code->functions.items[walk_index(code, innermost)].name, LABEL_PROFILER) == 0)
        return (struct blame){.frame = innermost.frame};
    uint32_t innermost_code = 0;
    uint32_t via = 0;
    /* With none of the user's code, an interpreter's own says more than libc's does. */
    struct blame interpreter = {0};
    for (struct walk walk = innermost; walk.frame; walk = walk_out(code, walk)) {
        uint32_t index = walk_index(code, walk);
        const struct function *function = &code->functions.items[index];
        if (function->kind == FUNCTION_LABEL)
            continue;
        if (!innermost_code)
            innermost_code = walk.frame;
        if (!function->is_system && !is_inside_wrapper(blamer, walk))
            return blame_own_frame(blamer, walk, via);
        if (!interpreter.frame && function->kind == FUNCTION_NAMED &&
            system_is_interpreter(&code->modules.items[function->module]))
            interpreter = (struct blame){.frame = walk.frame, .via = via};
        if (function->kind == FUNCTION_NAMED ? !name_is_of_dispatcher(function->name) : !via)
            via = index;
    }
    if (interpreter.frame)
        return interpreter;
    return (struct blame){.frame = innermost_code ? innermost_code : innermost.frame};
}

/* Moves the blame from code with no name to its nearest caller that has one, if there is any. */
static struct blame leave_unnamed(const struct blamer *blamer, struct blame blame)
{
    const struct code *code = blamer->code;
    struct walk walk = {blame.stack, blame.frame};
    uint32_t unnamed = walk_index(code, walk);
    if (code->functions.items[unnamed].kind != FUNCTION_UNNAMED)
        return blame;
    for (; walk.frame; walk = walk_out(code, walk)) {
        const struct function *function = walk_function(code, walk);
        if (function->kind == FUNCTION_NAMED && !function->is_system &&
            !is_inside_wrapper(blamer, walk)) {
            blame = blame_at(blamer, walk, blame.via);
            blame.unnamed = unnamed;
            break;
        }
    }
    return blame;
}

/* Moves the blame from a package to the user's line that called it, if there is one. Native code
 * that runs a package's script, such as a server that embeds Python, is no such line. */
static struct blame leave_packages(const struct blamer *blamer, struct blame blame)
{
    const struct code *code = blamer->code;
    struct walk walk = {blame.stack, blame.frame};
    if (!blamer->is_packaged[walk_index(code, walk)])
        return blame;
    uint32_t entry = 0;
    bool is_under_script = false;
    for (; walk.frame; walk = walk_out(code, walk)) {
        uint32_t index = walk_index(code, walk);
        const struct function *function = &code->functions.items[index];
        bool is_script = function->language != LANGUAGE_NATIVE && *function->file;
        bool is_own = *function->file && !function->is_system && !blamer->is_packaged[index];
        if (is_own && (is_script || !is_under_script) && !is_inside_wrapper(blamer, walk)) {
            blame = blame_at(blamer, walk, entry);
            blame.calls_package = true;
            break;
        }
        is_under_script |= is_script;
        if (function->kind == FUNCTION_NAMED && (is_script || blamer->is_packaged[index]))
            entry = index;
    }
    return blame;
}

struct blame blamer_find(struct blamer *blamer, uint32_t stack)
{
    struct blame *blame = &blamer->known[stack];
    if (blame->frame)
        return *blame;
    *blame = find_blame(blamer, stack);
    if (blamer->is_for_summary && blame->stack)
        *blame = leave_packages(blamer, leave_unnamed(blamer, *blame));
    return *blame;
}
