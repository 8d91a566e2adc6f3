#include "analysis/group_origins.h"

#include <string.h>

#include "analysis/remake.h"
#include "base/memory.h"
#include "profile/package.h"
#include "profile/system.h"

/* That of the innermost frame that has one. */
static const char *binary_of(const struct code *code, uint32_t stack, bool is_reversed)
{
    uint32_t module = 0;
    for (; stack && (!module || is_reversed); stack = code->stacks.items[stack].parent) {
        uint32_t own = code->locations.items[code->stacks.items[stack].location].module;
        module = own ? own : module;
    }
    return module ? code->modules.items[module].name : "[no binary]";
}

/* Whether the script that it was running for says more than the frame does. */
static bool stands_for_script(const struct code *code, const struct frame *frame,
                              enum origin_key key)
{
    const struct function *function = &code->functions.items[frame->function];
    if (function->kind == FUNCTION_LABEL)
        return false;
    if (function->language != LANGUAGE_NATIVE)
        return !*function->file;
    return system_is_interpreter(&code->modules.items[function->module]) ||
           (key == ORIGIN_FILE && !*frame->file);
}

/* The blank frame if the stack has no code. */
static const struct frame *find_leaf(const struct code *code, uint32_t stack, enum origin_key key,
                                     bool is_reversed)
{
    struct indices frames = {0};
    remake_list_frames(code, stack, &frames);
    size_t count = frames.list.count;
    uint32_t leaf = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = frames.list.items[is_reversed ? i : count - 1 - i];
        const struct frame *frame = &code->frames.items[index];
        const struct function *function = &code->functions.items[frame->function];
        bool is_code =
            function->kind != FUNCTION_LABEL || strcmp(function->name, LABEL_PROFILER) == 0;
        bool is_script = function->language != LANGUAGE_NATIVE && *function->file;
        if (!is_code || (leaf && !is_script))
            continue;
        leaf = index;
        if (!stands_for_script(code, frame, key))
            break;
    }
    array_free(&frames.list);
    return &code->frames.items[leaf];
}

static char *package_of(const struct code *code, const struct function *function)
{
    const struct module *module = &code->modules.items[function->module];
    struct package_name name = package_of_function(code, function);
    if (name.length)
        return memory_copy_start(name.start, name.length);
    if (function->kind == FUNCTION_LABEL)
        return memory_copy_string("[no package]");
    if (function->language == LANGUAGE_NATIVE && function->module &&
        !(module->flags & (WIRE_MODULE_PROGRAM | WIRE_MODULE_GENERATED)))
        return memory_copy_string(module->name);
    return memory_copy_string(function->is_system ? "[standard library]" : "[application]");
}

char *group_origin_name(const struct code *code, uint32_t stack, enum origin_key key,
                        bool is_reversed)
{
    if (key == ORIGIN_BINARY)
        return memory_copy_string(binary_of(code, stack, is_reversed));
    const struct frame *leaf = find_leaf(code, stack, key, is_reversed);
    const struct function *function = &code->functions.items[leaf->function];
    if (key == ORIGIN_PACKAGE)
        return package_of(code, function);
    const char *file = *leaf->file ? leaf->file : function->file;
    return memory_copy_string(*file ? file : "[no file]");
}
