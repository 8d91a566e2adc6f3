#include "import/pprof_index.h"

#include <inttypes.h>

#include "base/memory.h"

enum { ENTRY_ID = 1, MAX_ENTRIES = 10000000, MAX_ENTRY_BYTES = 16384 };
enum { MAPPING_START = 2, MAPPING_OFFSET = 4, MAPPING_FILE = 5, MAPPING_FIELDS };
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2, LINE_FIELDS };
enum {
    FUNCTION_NAME = 2,
    FUNCTION_SYMBOL = 3,
    FUNCTION_FILE = 4,
    FUNCTION_LINE = 5,
    FUNCTION_FIELDS
};

/* A mapping or a function is parsed at each use, so it must be small. */
enum { MAX_REUSED_ENTRY_BYTES = 256 };

bool pprof_index_next(struct pprof_index *index, struct cursor *in, struct field *field)
{
    index->importer->place = (size_t)(in->next - index->file.next);
    bool has_field = fields_next(in, field);
    if (in->failed)
        importer_fail(index->importer, "a field is damaged or cut short");
    return has_field && !index->importer->failed;
}

void pprof_index_gather(struct pprof_index *index, struct cursor message, uint64_t *values,
                        size_t count)
{
    if (!fields_gather(message, values, count))
        importer_fail(index->importer, "a message is damaged");
}

static const char *noun_of(uint64_t table)
{
    return table == PROFILE_MAPPING    ? "mapping"
           : table == PROFILE_LOCATION ? "location"
                                       : "function";
}

static void add_entry(struct pprof_index *index, const struct field *field)
{
    uint64_t values[ENTRY_ID + 1];
    pprof_index_gather(index, field->bytes, values, LENGTH_OF(values));
    int most_bytes = field->number == PROFILE_LOCATION ? MAX_ENTRY_BYTES : MAX_REUSED_ENTRY_BYTES;
    if (field->bytes.end - field->bytes.next > most_bytes)
        importer_fail(index->importer, "a %s is over %d bytes long", noun_of(field->number),
                      most_bytes);
    uint32_t *offset = map_at(&index->messages, values[ENTRY_ID], (uint32_t)field->number);
    if (*offset != MAP_ABSENT)
        importer_fail(index->importer, "%s %" PRIu64 " is defined twice", noun_of(field->number),
                      values[ENTRY_ID]);
    *offset = (uint32_t)index->importer->place;
}

void pprof_index_fill(struct pprof_index *index)
{
    struct names *names = &index->importer->profile->code.names;
    struct cursor in = index->file;
    for (struct field field; pprof_index_next(index, &in, &field);) {
        if (field.number <= PROFILE_STRING && !field.has_length)
            importer_fail(index->importer, "field %" PRIu64 " is of the wrong kind", field.number);
        else if (field.number == PROFILE_STRING)
            array_push(&index->strings, names_raw(names, (const char *)field.bytes.next,
                                                  (size_t)(field.bytes.end - field.bytes.next)));
        else if (field.number >= PROFILE_MAPPING && field.number <= PROFILE_FUNCTION)
            add_entry(index, &field);
        if (index->strings.count + index->messages.count > MAX_ENTRIES)
            importer_exceed(index->importer, MAX_ENTRIES, "strings, functions and locations");
    }
    if (!index->strings.count || *index->strings.items[0])
        importer_fail(index->importer,
                      "the table of strings is missing, or does not start with an empty one");
}

const char *pprof_index_string(struct pprof_index *index, uint64_t number)
{
    if (number < index->strings.count)
        return index->strings.items[number];
    importer_fail(index->importer, "string %" PRIu64 " is not defined", number);
    return "";
}

static struct cursor find_entry(struct pprof_index *index, enum profile_field table, uint64_t id)
{
    uint32_t offset = map_get(&index->messages, id, table);
    struct cursor in = index->file;
    struct field field = {.bytes = cursor_over(in.next, 0)};
    if (offset == MAP_ABSENT) {
        importer_fail(index->importer, "%s %" PRIu64 " is not defined", noun_of(table), id);
        return field.bytes;
    }
    in.next += offset;
    fields_next(&in, &field);
    return field.bytes;
}

static uint32_t line_from(uint64_t value)
{
    return value <= UINT32_MAX ? (uint32_t)value : 0;
}

static struct source_frame read_line(struct pprof_index *index, struct cursor message,
                                     const char *module)
{
    uint64_t line[LINE_FIELDS];
    uint64_t function[FUNCTION_FIELDS] = {0};
    pprof_index_gather(index, message, line, LINE_FIELDS);
    if (line[LINE_FUNCTION])
        fields_gather(find_entry(index, PROFILE_FUNCTION, line[LINE_FUNCTION]), function,
                      FUNCTION_FIELDS);
    uint64_t name = function[FUNCTION_NAME] ? function[FUNCTION_NAME] : function[FUNCTION_SYMBOL];
    return (struct source_frame){.name = pprof_index_string(index, name),
                                 .file = pprof_index_string(index, function[FUNCTION_FILE]),
                                 .module = module,
                                 .declared_line = line_from(function[FUNCTION_LINE]),
                                 .line = line_from(line[LINE_NUMBER]),
                                 .is_lasting = true};
}

static uint32_t name_by_address(struct importer *importer, const char *module, uint64_t address)
{
    char *name = memory_format("0x%" PRIx64, address);
    uint32_t location =
        importer_location(importer, &(struct source_frame){.name = name, .module = module}, 1);
    free(name);
    importer_note(importer, "no-symbols", "has addresses without names.",
                  "Name them first, with `go tool pprof -proto BINARY FILE`.");
    return location;
}

/* Its lines come innermost first. */
static uint32_t read_location(struct pprof_index *index, struct cursor message)
{
    uint64_t values[LOCATION_LINE];
    uint64_t mapping[MAPPING_FIELDS] = {0};
    fields_gather(message, values, LENGTH_OF(values));
    if (values[LOCATION_MAPPING])
        fields_gather(find_entry(index, PROFILE_MAPPING, values[LOCATION_MAPPING]), mapping,
                      MAPPING_FIELDS);
    const char *module = pprof_index_string(index, mapping[MAPPING_FILE]);
    struct source_frame frames[LOCATION_MAX_FRAMES + 1];
    size_t first = LENGTH_OF(frames);
    for (struct field field; first && fields_next(&message, &field);) {
        if (field.number == LOCATION_LINE)
            frames[--first] = read_line(index, field.bytes, module);
    }
    if (first < LENGTH_OF(frames))
        return importer_location(index->importer, frames + first, LENGTH_OF(frames) - first);
    return name_by_address(index->importer, module,
                           values[LOCATION_ADDRESS] - mapping[MAPPING_START] +
                               mapping[MAPPING_OFFSET]);
}

uint32_t pprof_index_location(struct pprof_index *index, uint64_t id)
{
    uint32_t *location = map_at(&index->locations, id, 0);
    if (*location == MAP_ABSENT)
        *location = read_location(index, find_entry(index, PROFILE_LOCATION, id));
    return *location;
}

void pprof_index_free(struct pprof_index *index)
{
    array_free(&index->strings);
    map_free(&index->messages);
    map_free(&index->locations);
}
