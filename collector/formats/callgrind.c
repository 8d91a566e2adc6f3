#include "formats/callgrind.h"

#include <ctype.h>
#include <inttypes.h>

#include "formats/catalogue.h"

#define UNKNOWN_NAME "???"
#define NO_CALLEE UINT32_MAX

/* What one line of a function cost, by itself or in its calls of one callee. */
struct row {
    uint32_t function;
    uint32_t line;
    uint32_t callee;
    struct cost cost;
};

struct writer {
    FILE *out;
    struct catalogue catalogue;
    ARRAY(struct row) rows;
    struct map row_index;
    struct map last_entries; /* From a caller and a callee to the last entry that counted them. */
    struct map object_ids;   /* These three are by the address of the name. */
    struct map file_ids;
    struct map function_ids;
};

static void charge(struct writer *writer, size_t position, uint32_t callee, const struct cost *cost)
{
    const struct catalogue *catalogue = &writer->catalogue;
    const struct place *place = &catalogue->places.items[catalogue->path.items[position]];
    uint32_t *row = map_at(&writer->row_index, map_pair(place->function, callee), place->line);
    if (*row == MAP_ABSENT) {
        *row = (uint32_t)writer->rows.count;
        array_push(&writer->rows, (struct row){place->function, place->line, callee, {0}});
    }
    cost_add(&writer->rows.items[*row].cost, cost);
}

/* Under recursion an edge counts once, where it is outermost. A function's calls of itself are left
 * out, since readers would add them to its total. */
static void add_entry(struct writer *writer, const struct selected *entry, uint32_t number)
{
    struct catalogue *catalogue = &writer->catalogue;
    catalogue_trace(catalogue, entry->thread, entry->stack);
    for (size_t i = catalogue->path.count - 1; i > 0; i--) {
        uint32_t caller = catalogue_function_at(catalogue, i);
        uint32_t callee = catalogue_function_at(catalogue, i - 1);
        if (caller == callee)
            continue;
        uint32_t *last = map_at(&writer->last_entries, caller, callee);
        if (*last != number)
            charge(writer, i, callee, &entry->cost);
        *last = number;
    }
    charge(writer, 0, NO_CALLEE, &entry->cost);
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *first = left;
    const struct row *second = right;
    if (first->function != second->function)
        return COMPARE(first->function, second->function);
    if (first->callee != second->callee)
        return COMPARE(second->callee, first->callee);
    return COMPARE(first->line, second->line);
}

/* Every name follows an id, so one that looks like an id is still a name. Readers skip the spaces
 * after an id, so a name's first is escaped. */
static void write_name(FILE *out, const char *key, struct map *ids, const char *name)
{
    name = *name ? name : UNKNOWN_NAME;
    uint32_t *id = map_at(ids, (uintptr_t)name, 0);
    if (*id != MAP_ABSENT) {
        fprintf(out, "%s=(%u)\n", key, *id);
        return;
    }
    *id = (uint32_t)ids->count;
    bool starts_with_space = *name == ' ';
    fprintf(out, "%s=(%u) %s%s\n", key, *id, starts_with_space ? "\\x20" : "",
            name + starts_with_space);
}

static const char *object_of(const struct writer *writer, const struct function *function)
{
    return writer->catalogue.profile->code.modules.items[function->module].path;
}

static void write_function(struct writer *writer, const struct function *function)
{
    fputc('\n', writer->out);
    write_name(writer->out, "ob", &writer->object_ids, object_of(writer, function));
    write_name(writer->out, "fl", &writer->file_ids, function->file);
    write_name(writer->out, "fn", &writer->function_ids, function->name);
}

static void write_call(struct writer *writer, const struct row *row)
{
    const struct function *caller = &writer->catalogue.functions.items[row->function];
    const struct function *callee = &writer->catalogue.functions.items[row->callee];
    if (callee->module != caller->module)
        write_name(writer->out, "cob", &writer->object_ids, object_of(writer, callee));
    if (callee->file != caller->file)
        write_name(writer->out, "cfi", &writer->file_ids, callee->file);
    write_name(writer->out, "cfn", &writer->function_ids, callee->name);
    /* With 0 calls, readers take the cost for the caller's own. */
    fprintf(writer->out, "calls=%" PRId64 " %u\n", row->cost.samples > 0 ? row->cost.samples : 1,
            callee->line);
}

/* One word: "cpu_microseconds", "short_lived_bytes", "alloc_count", "cycles_u". */
static void write_event_name(FILE *out, const struct profile *profile, enum type_id type)
{
    for (const char *next = format_type_name(profile, type); *next; next++)
        fputc(isalnum((unsigned char)*next) ? *next : '_', out);
    if (type_table[type].unit != UNIT_COUNT)
        fprintf(out, "_%s", units_name(type_table[type].unit));
}

static void write_header(FILE *out, const struct report *report, int64_t total)
{
    fputs("# callgrind format\nversion: 1\ncreator: prof\n", out);
    if (*report->findings->command)
        fprintf(out, "cmd: %s\n", report->findings->command);
    fputs("positions: line\nevents: ", out);
    write_event_name(out, report->profile, report->query->type);
    fprintf(out, "\nsummary: %" PRId64 "\n", total);
}

bool callgrind_write(FILE *out, const struct report *report, struct error *error)
{
    (void)error;
    struct selection *selection = report_selection(report);
    struct writer writer = {
        .out = out, .catalogue = {.profile = report->profile, .group_by = report->query->group_by}};
    for (uint32_t i = 0; i < selection->entries.count; i++)
        add_entry(&writer, &selection->entries.items[i], i);
    array_sort(&writer.rows, compare_rows);

    write_header(out, report, selection->total.weight);
    for (size_t i = 0; i < writer.rows.count; i++) {
        const struct row *row = &writer.rows.items[i];
        if (!i || row[-1].function != row->function)
            write_function(&writer, &writer.catalogue.functions.items[row->function]);
        if (row->callee != NO_CALLEE)
            write_call(&writer, row);
        fprintf(out, "%u %" PRId64 "\n", row->line, row->cost.weight);
    }

    map_free(&writer.function_ids);
    map_free(&writer.file_ids);
    map_free(&writer.object_ids);
    map_free(&writer.last_entries);
    map_free(&writer.row_index);
    array_free(&writer.rows);
    catalogue_free(&writer.catalogue);
    selection_free(selection);
    return true;
}
