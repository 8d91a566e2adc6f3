/* pprof's protocol buffer: each sample has a stack, and a value for each of the file's types. */
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "import/pprof_index.h"
#include "import/pprof_labels.h"
#include "import/readers.h"

enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT = 2, VALUE_TYPE_FIELDS };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { MAX_COLUMNS = 64, FIELDS_TO_RECOGNISE = 4 };

struct column {
    enum type_id type;
    double scale;
};

struct pprof {
    struct importer *importer;
    struct pprof_index index;
    struct pprof_labels labels;
    struct column columns[MAX_COLUMNS];
    size_t column_count;
    ARRAY(uint32_t) path; /* Innermost first. */
};

/* Text can parse as fields by chance, but it has none of the lowest control codes, and UTF-16 does
 * not keep it up. A file that is cut short is still recognised, so that the error can say so. */
bool pprof_recognise(struct text_file *head)
{
    struct cursor in = cursor_over(text_string(&head->text), head->text.length);
    size_t count = 0;
    bool has_control = false;
    for (struct field field;
         (count < FIELDS_TO_RECOGNISE || !has_control) && fields_next(&in, &field); count++) {
        bool is_message = field.number <= PROFILE_STRING || field.number == PROFILE_PERIOD_TYPE;
        if (field.number >= PROFILE_FIELDS ||
            (field.number != PROFILE_COMMENT && is_message != field.has_length))
            return false;
        for (const uint8_t *byte = field.bytes.next; byte < field.bytes.end; byte++)
            has_control |= *byte && *byte < '\t';
    }
    return has_control && (count >= FIELDS_TO_RECOGNISE || (count > 1 && !in.failed));
}

static enum type_id known_type(const char *name, const char *unit)
{
    static const struct {
        const char *name;
        const char *unit; /* NULL for any unit of time. */
        enum type_id type;
    } known[] = {
        {"cpu", NULL, TYPE_CPU},
        {"delay", NULL, TYPE_OFFCPU},
        {"offcpu", NULL, TYPE_OFFCPU},
        {"off_cpu", NULL, TYPE_OFFCPU},
        {"samples", "count", TYPE_SAMPLES},
        {"alloc_space", "bytes", TYPE_ALLOC},
        {"alloc_objects", "count", TYPE_ALLOC_COUNT},
        {"inuse_space", "bytes", TYPE_LIVE},
        {"inuse_objects", "count", TYPE_LIVE_COUNT},
        {"space", "bytes", TYPE_LIVE},
        {"objects", "count", TYPE_LIVE_COUNT},
    };
    bool is_time = importer_unit_us(unit) > 0;
    for (size_t i = 0; i < LENGTH_OF(known); i++) {
        if (strcmp(name, known[i].name) == 0 &&
            (known[i].unit ? strcmp(unit, known[i].unit) == 0 : is_time))
            return known[i].type;
    }
    return is_time ? TYPE_WALL : TYPE_LEFT_OUT;
}

/* Two columns never share a type, and off-CPU time would add itself to wall time. */
static bool is_taken(const struct pprof *reader, enum type_id type)
{
    for (size_t i = 0; i < reader->column_count; i++) {
        enum type_id other = reader->columns[i].type;
        if (other == type || (other != TYPE_LEFT_OUT &&
                              type_table[other].sample_kinds & type_table[type].sample_kinds))
            return true;
    }
    return false;
}

static struct column choose_column(struct pprof *reader, const char *name, const char *unit)
{
    enum type_id type = known_type(name, unit);
    if (type != TYPE_LEFT_OUT && !is_taken(reader, type))
        return (struct column){type, importer_unit_us(unit) > 0 ? importer_unit_us(unit) : 1};
    bool is_count = !*unit || strcmp(unit, "count") == 0;
    char *title = is_count ? memory_copy_string(name) : memory_format("%s/%s", name, unit);
    type = importer_event_type(reader->importer, title);
    if (type != TYPE_LEFT_OUT && is_taken(reader, type))
        importer_fail(reader->importer, "the sample type '%.60s' is given twice", title);
    free(title);
    return (struct column){type, 1};
}

static void read_columns(struct pprof *reader, const char *default_name)
{
    struct importer *importer = reader->importer;
    struct cursor in = reader->index.file;
    bool has_default = false;
    for (struct field field; pprof_index_next(&reader->index, &in, &field);) {
        if (field.number != PROFILE_SAMPLE_TYPE)
            continue;
        if (reader->column_count == MAX_COLUMNS) {
            importer_exceed(importer, MAX_COLUMNS, "sample types");
            return;
        }
        uint64_t values[VALUE_TYPE_FIELDS];
        pprof_index_gather(&reader->index, field.bytes, values, VALUE_TYPE_FIELDS);
        const char *name = pprof_index_string(&reader->index, values[VALUE_TYPE_NAME]);
        struct column column = choose_column(
            reader, name, pprof_index_string(&reader->index, values[VALUE_TYPE_UNIT]));
        reader->columns[reader->column_count++] = column;
        importer_hold(importer, column.type);
        if (!has_default && column.type != TYPE_LEFT_OUT)
            importer->default_type = column.type;
        has_default |= *default_name && strcmp(name, default_name) == 0;
    }
    if (!reader->column_count)
        importer_fail(importer, "it has no sample types");
}

static void add_values(struct pprof *reader, const double *values, uint32_t thread)
{
    struct source_cost cost = {.thread = thread};
    while (reader->path.count)
        cost.stack =
            importer_stack(reader->importer, cost.stack, reader->path.items[--reader->path.count]);
    for (size_t i = 0; i < reader->column_count; i++) {
        if (reader->columns[i].type != TYPE_SAMPLES || reader->column_count == 1)
            continue;
        cost.samples = values[i];
        cost.is_counted = true;
    }
    for (size_t i = 0; i < reader->column_count; i++) {
        cost.type = reader->columns[i].type;
        cost.amount = values[i] * reader->columns[i].scale;
        importer_add(reader->importer, cost);
    }
}

static void read_sample(struct pprof *reader, struct cursor message)
{
    struct importer *importer = reader->importer;
    double values[MAX_COLUMNS] = {0};
    size_t count = 0;
    for (struct field field; !importer->failed && fields_next(&message, &field);) {
        struct cursor *in = &field.bytes;
        while (field.number == SAMPLE_LOCATIONS && cursor_has_more(in) && !importer->failed) {
            uint32_t location = pprof_index_location(&reader->index, cursor_number(in));
            array_push(&reader->path, location);
            if (reader->path.count > IMPORT_MAX_DEPTH)
                importer_exceed(importer, IMPORT_MAX_DEPTH, "frames in a stack");
        }
        while (field.number == SAMPLE_VALUES && cursor_has_more(in))
            values[count++ % MAX_COLUMNS] = (double)(int64_t)cursor_number(in);
        if (field.number == SAMPLE_LABEL)
            pprof_labels_add(&reader->labels, &reader->index, *in);
        message.failed |= in->failed;
    }
    if (message.failed)
        importer_fail(importer, "a sample is damaged");
    if (count != reader->column_count)
        importer_fail(importer, "a sample has %zu values for %zu types", count,
                      reader->column_count);
    add_values(reader, values, pprof_labels_take_thread(&reader->labels, importer));
}

bool pprof_read(struct importer *importer, struct text_file *file)
{
    struct cursor in = cursor_over(file->text.bytes, file->text.length);
    struct pprof reader = {.importer = importer, .index = {.importer = importer, .file = in}};
    uint64_t header[PROFILE_FIELDS];
    importer->place_noun = "byte";
    pprof_index_fill(&reader.index);
    fields_gather(in, header, PROFILE_FIELDS);
    importer->start_unix_us = (int64_t)(header[PROFILE_TIME_NS] / MICROSECOND_NS);
    importer->duration_us = (double)(int64_t)header[PROFILE_DURATION_NS] / MICROSECOND_NS;
    read_columns(&reader, pprof_index_string(&reader.index, header[PROFILE_DEFAULT_TYPE]));
    for (struct field field; pprof_index_next(&reader.index, &in, &field);) {
        if (field.number == PROFILE_SAMPLE)
            read_sample(&reader, field.bytes);
    }
    array_free(&reader.path);
    pprof_labels_free(&reader.labels);
    pprof_index_free(&reader.index);
    return !importer->failed;
}
