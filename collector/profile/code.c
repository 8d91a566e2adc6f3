#include "profile/code.h"

#include <string.h>

#include "base/memory.h"
#include "base/strings.h"
#include "profile/system.h"

void code_init(struct code *code)
{
    *code = (struct code){0};
    const char *blank = code_name(code, "");
    array_push(&code->modules,
               (struct module){.raw_path = blank, .path = blank, .name = blank, .build_id = blank});
    array_push(
        &code->functions,
        (struct function){.name = blank, .variant = blank, .file = blank, .kind = FUNCTION_LABEL});
    array_push(&code->frames, (struct frame){.file = blank});
    array_push(&code->locations, (struct location){0});
    array_push(&code->stacks, (struct stack){0});
}

void code_free(struct code *code)
{
    names_free(&code->names);
    array_free(&code->modules);
    array_free(&code->functions);
    array_free(&code->frames);
    array_free(&code->locations);
    array_free(&code->stacks);
    map_free(&code->module_index);
    map_free(&code->function_index);
    map_free(&code->rebuilt_index);
    map_free(&code->location_index);
    map_free(&code->stack_index);
}

const char *code_name(struct code *code, const char *string)
{
    return names_clean(&code->names, string, strlen(string));
}

static uint64_t hash_names(const char *first, const char *second)
{
    return hash_pair((uintptr_t)first, (uintptr_t)second);
}

uint32_t code_module(struct code *code, const char *raw_path, const char *build_id, uint32_t flags)
{
    raw_path = names_raw(&code->names, raw_path, strlen(raw_path));
    build_id = code_name(code, build_id);
    uint32_t *index = map_at(&code->module_index, hash_names(raw_path, build_id), 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)code->modules.count;
        struct module module = {.raw_path = raw_path, .build_id = build_id};
        module.path = code_name(code, raw_path);
        module.name = code_name(code, path_base_name(raw_path));
        array_push(&code->modules, module);
    }
    code->modules.items[*index].flags |= flags;
    return *index;
}

static uint32_t add_function(struct code *code, struct function function)
{
    function.is_system = system_owns_function(&function, &code->modules.items[function.module]);
    array_push(&code->functions, function);
    return (uint32_t)code->functions.count - 1;
}

/* Another build has the binary's name and the same source path, or lies at the same path and was
 * perhaps compiled in another folder. */
static uint32_t find_in_any_build(struct code *code, struct function function)
{
    if (function.kind != FUNCTION_NAMED || !function.module)
        return add_function(code, function);
    const struct module *module = &code->modules.items[function.module];
    const uint64_t keys[] = {
        hash_mix(hash_names(function.name, function.file), (uintptr_t)module->name),
        hash_mix(hash_names(function.name, code_name(code, path_base_name(function.file))),
                 (uintptr_t)module->path)};
    uint32_t line = function.language == LANGUAGE_JIT ? function.line : 0;
    uint32_t found = map_get(&code->rebuilt_index, keys[0], line);
    if (found != MAP_ABSENT)
        return found;
    found = map_get(&code->rebuilt_index, keys[1], line);
    if (found == MAP_ABSENT || code->functions.items[found].module == function.module)
        found = add_function(code, function);
    for (size_t i = 0; i < LENGTH_OF(keys); i++)
        *map_at(&code->rebuilt_index, keys[i], line) = found;
    return found;
}

static void show_variant(struct code *code, struct function *function)
{
    if (function->shows_variant)
        return;
    char *name = memory_format("%s%s", function->name, function->variant);
    function->name = code_name(code, name);
    function->shows_variant = true;
    free(name);
}

static uint32_t find_variant(struct code *code, uint32_t first, struct function function)
{
    if (!*code->functions.items[first].variant)
        code->functions.items[first].variant = function.variant;
    uint32_t last = first;
    for (uint32_t i = first; i; i = code->functions.items[i].next_variant) {
        if (!*function.variant || code->functions.items[i].variant == function.variant)
            return i;
        last = i;
    }
    uint32_t added = add_function(code, function);
    code->functions.items[last].next_variant = added;
    show_variant(code, &code->functions.items[last]);
    show_variant(code, &code->functions.items[added]);
    return added;
}

uint32_t code_function(struct code *code, struct function function)
{
    char *bare_name = code_bare_name(&function);
    function.name = code_name(code, *bare_name ? bare_name : LABEL_UNKNOWN);
    free(bare_name);
    function.file = code_name(code, function.file ? function.file : "");
    function.variant = code_name(code, function.variant ? function.variant : "");
    function.next_variant = 0;
    function.shows_variant = false;
    uint64_t hash = hash_names(function.name, function.file);
    /* A script can have many functions of one name, in its classes and closures. */
    if (function.language == LANGUAGE_JIT)
        hash = hash_mix(hash, function.line);
    uint32_t *first = map_at(&code->function_index, hash, function.module);
    bool is_new_here = *first == MAP_ABSENT;
    if (is_new_here)
        *first = find_in_any_build(code, function);
    /* A place may move from one build to the next, so it is not held against a lone function. */
    if (!string_starts_with(function.variant, VARIANT_OF_PLACE))
        return find_variant(code, *first, function);
    uint32_t *placed =
        map_at(&code->rebuilt_index, hash_mix(hash, (uintptr_t)function.variant), function.module);
    const struct function *known = &code->functions.items[*first];
    if (*placed == MAP_ABSENT)
        *placed =
            is_new_here && !known->next_variant ? *first : find_variant(code, *first, function);
    return *placed;
}

char *code_bare_name(const struct function *function)
{
    char *name = memory_copy_string(function->name);
    if (function->shows_variant)
        string_cut_suffix(name, function->variant);
    return name;
}

enum location_key { KEY_CODE, KEY_DATA, KEY_LABEL, KEY_FRAMES, KEY_KINDS };

static uint32_t intern_location(struct code *code, struct location location, enum location_key key)
{
    uint32_t *index =
        map_at(&code->location_index, location.address, location.module * KEY_KINDS + key);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)code->locations.count;
        array_push(&code->locations, location);
    }
    return *index;
}

uint32_t code_location(struct code *code, uint32_t module, uint64_t address, bool is_data)
{
    struct location location = {.address = address, .module = module, .is_data = is_data};
    return intern_location(code, location, is_data ? KEY_DATA : KEY_CODE);
}

uint32_t code_label(struct code *code, const char *label)
{
    uint32_t function =
        code_function(code, (struct function){.name = label, .kind = FUNCTION_LABEL});
    uint32_t location = intern_location(code, (struct location){.address = function}, KEY_LABEL);
    if (!code->locations.items[location].frame_count)
        code_add_frame(code, location, function, "", 0);
    return location;
}

uint32_t code_named_location(struct code *code, const struct frame *frames, size_t count)
{
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++)
        hash = hash_mix(hash_mix(hash, (uintptr_t)frames[i].file),
                        map_pair(frames[i].function, frames[i].line));
    uint32_t *index = map_at(&code->location_index, hash, KEY_FRAMES);
    if (*index != MAP_ABSENT)
        return *index;
    *index = (uint32_t)code->locations.count;
    array_push(&code->locations, (struct location){.first_frame = (uint32_t)code->frames.count,
                                                   .frame_count = (uint16_t)count});
    for (size_t i = 0; i < count; i++)
        array_push(&code->frames, frames[i]);
    return *index;
}

void code_add_frame(struct code *code, uint32_t location, uint32_t function, const char *file,
                    uint32_t line)
{
    struct location *owner = &code->locations.items[location];
    if (!owner->frame_count++)
        owner->first_frame = (uint32_t)code->frames.count;
    struct frame frame = {.file = code_name(code, file), .line = line, .function = function};
    array_push(&code->frames, frame);
}

static uint32_t add_stack(struct code *code, uint32_t parent, uint32_t location)
{
    uint32_t index = (uint32_t)code->stacks.count;
    struct stack *caller = &code->stacks.items[parent];
    struct stack stack = {parent, location, caller->depth + 1, 0};
    if (!caller->first_callee)
        caller->first_callee = index;
    array_push(&code->stacks, stack);
    return index;
}

uint32_t code_stack(struct code *code, uint32_t parent, uint32_t location)
{
    uint32_t first = code->stacks.items[parent].first_callee;
    if (!first)
        return add_stack(code, parent, location);
    if (code->stacks.items[first].location == location)
        return first;
    uint32_t *index = map_at(&code->stack_index, parent, location);
    if (*index == MAP_ABSENT)
        *index = add_stack(code, parent, location);
    return *index;
}

uint32_t code_call(struct code *code, uint32_t parent, uint32_t module, uint64_t address)
{
    uint32_t first = code->stacks.items[parent].first_callee;
    const struct location *known = code_innermost(code, first);
    /* Outside every module, a label's location could have the same address. */
    if (module && known->module == module && known->address == address && !known->is_data)
        return first;
    return code_stack(code, parent, code_location(code, module, address, false));
}

uint32_t code_labelled_stack(struct code *code, uint32_t parent, const char *label)
{
    return code_stack(code, parent, code_label(code, label));
}

const char *code_variable_name(const struct code *code, uint32_t index)
{
    const struct function *variable = code_function_at(code, &code->locations.items[index]);
    return variable->kind == FUNCTION_NAMED ? variable->name : NULL;
}

uint32_t code_unknown_function(struct code *code)
{
    return code_function(code, (struct function){.name = LABEL_UNKNOWN, .kind = FUNCTION_LABEL});
}
