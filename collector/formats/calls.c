#include "formats/calls.h"

#include "analysis/neighbours.h"
#include "analysis/threshold.h"
#include "formats/calls_table.h"
#include "formats/json_parts.h"

enum { USUAL_ROWS = 10 };

static size_t count_shown(const struct report *report, const struct fold *fold,
                          const struct neighbour_list *side, size_t most)
{
    size_t count = 0;
    while (count < most && count < side->list.count &&
           !threshold_hides(report->query, side->list.items[count].cost.weight, fold->total.weight))
        count++;
    return count;
}

static void add_side(struct calls_table *calls, const char *lead, const struct neighbour_list *side)
{
    const struct report *report = calls->report;
    size_t count = count_shown(report, calls->fold, side, report_rows(report, USUAL_ROWS));
    for (size_t i = 0; i < count; i++)
        calls_table_add(calls, lead, side->list.items[i].function, side->list.items[i].cost.weight);
    if (count == side->list.count)
        return;
    table_add(&calls->table, "");
    table_add(&calls->table, "");
    text_format(table_cell(&calls->table), "%s%zu more", lead, side->list.count - count);
}

bool calls_write_neighbours(FILE *out, const struct report *report, const struct fold *fold,
                            struct error *error)
{
    struct neighbourhood found;
    bool ok = neighbourhood_find(&found, fold, report->query->callers, error);
    size_t most = report_rows(report, USUAL_MATCHES);
    for (size_t i = 0; ok && i < found.matches.count && i < most; i++) {
        const struct neighbours *match = &found.matches.items[i];
        struct calls_table calls = calls_table_start(report, fold, "TOTAL", "CALLERS AND CALLEES");
        add_side(&calls, "  called by ", &match->callers);
        calls_table_add(&calls, "", match->function, match->total.weight);
        add_side(&calls, "  calls ", &match->callees);
        fputc('\n', out);
        table_finish(&calls.table, out, report->colour);
    }
    if (ok && found.matches.count > most)
        fprintf(out, "\n%zu more functions match; raise --limit to see them\n",
                found.matches.count - most);
    if (ok && !found.matches.count)
        fprintf(out, "\nNo function with %s cost matches --callers. Leave it out to list them.\n",
                type_table[fold->type].name);
    neighbourhood_free(&found);
    return ok;
}

static json_t *append_function(json_t *array, const struct report *report, const struct fold *fold,
                               uint32_t index, const struct cost *cost)
{
    const struct function *function = &fold->functions.items[index].function;
    json_t *object = append_object(array);
    put_string(object, "name", index ? function->name : "");
    put_number(object, "total", cost->weight);
    put_error(object, "error", report_error(report, fold, cost));
    put_place(object, function->file, function->line);
    return object;
}

static void append_side(json_t *array, const struct report *report, const struct fold *fold,
                        const struct neighbour_list *side)
{
    size_t count = count_shown(report, fold, side, report_limited(report, side->list.count));
    for (size_t i = 0; i < count; i++)
        append_function(array, report, fold, side->list.items[i].function,
                        &side->list.items[i].cost);
}

bool calls_put_neighbours(json_t *root, const struct report *report, const struct fold *fold,
                          struct error *error)
{
    struct neighbourhood found;
    bool ok = neighbourhood_find(&found, fold, report->query->callers, error);
    json_t *array = put_array(root, "calls");
    for (size_t i = 0; i < report_limited(report, found.matches.count); i++) {
        const struct neighbours *match = &found.matches.items[i];
        json_t *object = append_function(array, report, fold, match->function, &match->total);
        append_side(put_array(object, "callers"), report, fold, &match->callers);
        append_side(put_array(object, "callees"), report, fold, &match->callees);
    }
    neighbourhood_free(&found);
    return ok;
}
