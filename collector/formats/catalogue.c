#include "formats/catalogue.h"

#include <string.h>

#include "analysis/group_names.h"

static uint32_t number_function(struct catalogue *catalogue, uint32_t function)
{
    uint32_t number = id_map_get(&catalogue->function_numbers, function);
    if (number == MAP_ABSENT) {
        number = (uint32_t)catalogue->functions.count;
        id_map_set(&catalogue->function_numbers, function, number);
        array_push(&catalogue->functions, catalogue->profile->code.functions.items[function]);
    }
    return number;
}

/* A location's places follow one another, as its frames do. */
static uint32_t first_place_of(struct catalogue *catalogue, uint32_t index)
{
    uint32_t first = id_map_get(&catalogue->first_places, index);
    if (first != MAP_ABSENT)
        return first;
    const struct code *code = &catalogue->profile->code;
    const struct location *location = &code->locations.items[index];
    first = (uint32_t)catalogue->places.count;
    id_map_set(&catalogue->first_places, index, first);
    for (uint32_t i = 0; i < location->frame_count; i++) {
        const struct frame *frame = &code->frames.items[location->first_frame + i];
        const struct function *function = &code->functions.items[frame->function];
        struct place place = {
            .function = number_function(catalogue, frame->function),
            .line = frame->file == function->file ? frame->line : function->line,
            .module = location->module ? location->module : function->module,
            .address = location->module ? location->address : 0,
        };
        array_push(&catalogue->places, place);
    }
    return first;
}

/* For a frame that the profile does not hold. */
static uint32_t label_place(struct catalogue *catalogue, const char *label, enum function_kind kind)
{
    const char *name = names_raw(&catalogue->labels, label, strlen(label));
    uint32_t *place = map_at(&catalogue->label_places, (uintptr_t)name, 0);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)catalogue->places.count;
        array_push(&catalogue->places,
                   (struct place){.function = (uint32_t)catalogue->functions.count});
        array_push(&catalogue->functions,
                   (struct function){.name = name, .file = "", .kind = kind});
    }
    return *place;
}

uint32_t catalogue_group(const struct catalogue *catalogue, uint32_t thread)
{
    if (catalogue->group_by == GROUP_PROCESS)
        return catalogue->profile->threads.items[thread].process;
    return catalogue->group_by == GROUP_NONE ? 0 : catalogue->profile->threads.items[thread].real;
}

static uint32_t group_place(struct catalogue *catalogue, uint32_t thread)
{
    uint32_t group = catalogue_group(catalogue, thread);
    uint32_t place = id_map_get(&catalogue->group_places, group);
    if (place == MAP_ABSENT) {
        const struct profile *profile = catalogue->profile;
        char *name = group_name(profile, catalogue->group_by, &profile->threads.items[thread]);
        place = label_place(catalogue, name, FUNCTION_GROUP);
        id_map_set(&catalogue->group_places, group, place);
        free(name);
    }
    return place;
}

static void add_to_path(struct catalogue *catalogue, uint32_t place)
{
    array_push(&catalogue->path, place);
}

static void add_innermost(struct catalogue *catalogue, uint32_t stack)
{
    const struct code *code = &catalogue->profile->code;
    uint32_t location = code->stacks.items[stack].location;
    uint32_t first = first_place_of(catalogue, location);
    for (uint32_t i = code->locations.items[location].frame_count; i-- > 0;)
        add_to_path(catalogue, first + i);
}

void catalogue_trace_leaf(struct catalogue *catalogue, uint32_t stack)
{
    catalogue->path.count = 0;
    if (stack)
        add_innermost(catalogue, stack);
    add_to_path(catalogue, label_place(catalogue, LABEL_TRUNCATED, FUNCTION_LABEL));
}

void catalogue_trace(struct catalogue *catalogue, uint32_t thread, uint32_t stack)
{
    const struct code *code = &catalogue->profile->code;
    bool is_grouped = catalogue->group_by != GROUP_NONE;
    size_t room = catalogue->max_depth ? catalogue->max_depth - is_grouped : SIZE_MAX;
    catalogue->path.count = 0;
    for (; stack && catalogue->path.count <= room; stack = code->stacks.items[stack].parent)
        add_innermost(catalogue, stack);
    if (room && catalogue->path.count > room) {
        catalogue->path.count = room - 1;
        add_to_path(catalogue, label_place(catalogue, LABEL_TRUNCATED, FUNCTION_LABEL));
    } else if (!room) {
        catalogue->path.count = 0;
    }
    if (is_grouped)
        add_to_path(catalogue, group_place(catalogue, thread));
    /* Readers drop cost that has no frame, or call it idle. */
    if (!catalogue->path.count)
        add_to_path(catalogue, label_place(catalogue, LABEL_UNKNOWN, FUNCTION_LABEL));
}

void catalogue_free(struct catalogue *catalogue)
{
    array_free(&catalogue->functions);
    array_free(&catalogue->places);
    array_free(&catalogue->path);
    id_map_free(&catalogue->function_numbers);
    id_map_free(&catalogue->first_places);
    id_map_free(&catalogue->group_places);
    map_free(&catalogue->label_places);
    names_free(&catalogue->labels);
}
