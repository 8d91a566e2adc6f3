#include "formats/pprof_tables.h"

#include <string.h>

#include "base/memory.h"
#include "formats/protobuf.h"

enum {
    MAPPING_ID = 1,
    MAPPING_MEMORY_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINE_FRAMES = 10
};
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_START_LINE = 5 };

struct mapping {
    uint32_t id;
    bool is_used;
    uint64_t last_address;
};

uint32_t pprof_string(struct pprof_strings *strings, const char *string)
{
    if (!*string)
        return 0;
    const char *name = names_raw(&strings->names, string, strlen(string));
    uint32_t *number = map_at(&strings->numbers, (uintptr_t)name, 0);
    if (*number == MAP_ABSENT)
        *number = (uint32_t)strings->names.strings.count;
    return *number;
}

/* In the profile's order, since pprof takes the first for the program. Gives them by module. */
static struct mapping *add_mappings(struct text *message, const struct catalogue *catalogue,
                                    struct pprof_strings *strings)
{
    const struct code *code = &catalogue->profile->code;
    struct mapping *mappings = memory_zeroed(code->modules.count, sizeof *mappings);
    for (size_t i = 0; i < catalogue->places.count; i++) {
        const struct place *place = &catalogue->places.items[i];
        mappings[place->module].is_used = true;
        if (place->address > mappings[place->module].last_address)
            mappings[place->module].last_address = place->address;
    }
    struct text part = {0};
    uint32_t count = 0;
    for (size_t i = 1; i < code->modules.count; i++) {
        if (!mappings[i].is_used)
            continue;
        const struct module *module = &code->modules.items[i];
        mappings[i].id = ++count;
        protobuf_add_number(&part, MAPPING_ID, mappings[i].id);
        protobuf_add_number(&part, MAPPING_MEMORY_LIMIT, mappings[i].last_address + 1);
        protobuf_add_number(&part, MAPPING_FILE, pprof_string(strings, module->path));
        protobuf_add_number(&part, MAPPING_BUILD_ID, pprof_string(strings, module->build_id));
        /* All four flags, so that no reader looks for symbols again. */
        for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINE_FRAMES; flag++)
            protobuf_add_number(&part, flag, true);
        protobuf_move(message, PPROF_MAPPING, &part);
    }
    text_free(&part);
    return mappings;
}

/* One line each, since speedscope reads only one of a location's. */
static void add_locations(struct text *message, const struct catalogue *catalogue,
                          const struct mapping *mappings)
{
    struct text part = {0};
    struct text line = {0};
    for (size_t i = 0; i < catalogue->places.count; i++) {
        const struct place *place = &catalogue->places.items[i];
        protobuf_add_number(&part, LOCATION_ID, i + 1);
        protobuf_add_number(&part, LOCATION_MAPPING, mappings[place->module].id);
        protobuf_add_number(&part, LOCATION_ADDRESS, place->address);
        protobuf_add_number(&line, LINE_FUNCTION, place->function + 1);
        protobuf_add_number(&line, LINE_NUMBER, place->line);
        protobuf_move(&part, LOCATION_LINE, &line);
        protobuf_move(message, PPROF_LOCATION, &part);
    }
    text_free(&line);
    text_free(&part);
}

/* No system name: pprof would take an equal one as not yet demangled, and shorten the name. */
static void add_functions(struct text *message, const struct catalogue *catalogue,
                          struct pprof_strings *strings)
{
    struct text part = {0};
    for (size_t i = 0; i < catalogue->functions.count; i++) {
        const struct function *function = &catalogue->functions.items[i];
        protobuf_add_number(&part, FUNCTION_ID, i + 1);
        protobuf_add_number(&part, FUNCTION_NAME, pprof_string(strings, function->name));
        protobuf_add_number(&part, FUNCTION_FILE, pprof_string(strings, function->file));
        protobuf_add_number(&part, FUNCTION_START_LINE, function->line);
        protobuf_move(message, PPROF_FUNCTION, &part);
    }
    text_free(&part);
}

void pprof_add_tables(struct text *message, const struct catalogue *catalogue,
                      struct pprof_strings *strings)
{
    struct mapping *mappings = add_mappings(message, catalogue, strings);
    add_locations(message, catalogue, mappings);
    free(mappings);
    add_functions(message, catalogue, strings);
    protobuf_add_bytes(message, PPROF_STRING, "", 0);
    for (size_t i = 0; i < strings->names.strings.count; i++) {
        const char *string = strings->names.strings.items[i];
        protobuf_add_bytes(message, PPROF_STRING, string, strlen(string));
    }
    names_free(&strings->names);
    map_free(&strings->numbers);
}
