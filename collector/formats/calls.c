#include "formats/calls.h"

#include "analysis/neighbours.h"
#include "analysis/threshold.h"
#include "base/memory.h"
#include "formats/json_parts.h"
#include "formats/summary.h"
#include "formats/table.h"

enum { USUAL_MATCHES = 5, USUAL_ROWS = 10, CHAIN_ROWS = 6, COLUMNS = 3 };

struct writer {
    const struct report *report;
    const struct fold *fold;
    struct table table;
};

static struct writer start_table(const struct report *report, const struct fold *fold,
                                 const char *amount, const char *heading)
{
    struct writer writer = {report, fold, {.column_count = COLUMNS}};
    table_add(&writer.table, amount);
    table_add(&writer.table, "SHARE");
    table_add(&writer.table, heading);
    return writer;
}

static void add_row(struct writer *writer, const char *lead, uint32_t index, int64_t weight)
{
    const struct fold *fold = writer->fold;
    const struct function *function = &fold->functions.items[index].function;
    table_add(&writer->table, units_show(type_table[fold->type].unit, (double)weight).text);
    table_add(&writer->table, units_share((double)weight, (double)fold->total.weight).text);
    struct text *cell = table_cell(&writer->table);
    text_add(cell, lead);
    summary_add_place(cell, writer->report, index ? function->name : "(nothing: it is a root)",
                      function->file, function->line);
}

static size_t count_shown(const struct report *report, const struct fold *fold,
                          const struct neighbour_list *side, size_t most)
{
    size_t count = 0;
    while (count < most && count < side->list.count &&
           !threshold_hides(report->query, side->list.items[count].cost.weight, fold->total.weight))
        count++;
    return count;
}

static void add_side(struct writer *writer, const char *lead, const struct neighbour_list *side)
{
    const struct report *report = writer->report;
    size_t count =
        count_shown(report, writer->fold, side, report->limit ? report->limit : USUAL_ROWS);
    for (size_t i = 0; i < count; i++)
        add_row(writer, lead, side->list.items[i].function, side->list.items[i].cost.weight);
    if (count == side->list.count)
        return;
    table_add(&writer->table, "");
    table_add(&writer->table, "");
    text_format(table_cell(&writer->table), "%s%zu more", lead, side->list.count - count);
}

bool calls_write_neighbours(FILE *out, const struct report *report, const struct fold *fold,
                            struct error *error)
{
    struct neighbourhood found;
    bool ok = neighbourhood_find(&found, fold, report->query->callers, error);
    size_t most = report->limit ? report->limit : USUAL_MATCHES;
    for (size_t i = 0; ok && i < found.matches.count && i < most; i++) {
        const struct neighbours *match = &found.matches.items[i];
        struct writer writer = start_table(report, fold, "TOTAL", "CALLERS AND CALLEES");
        add_side(&writer, "  called by ", &match->callers);
        add_row(&writer, "", match->function, match->total.weight);
        add_side(&writer, "  calls ", &match->callees);
        fputc('\n', out);
        table_finish(&writer.table, out, report->colour);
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

static json_t *append_function(json_t *array, const struct fold *fold, uint32_t index,
                               const struct cost *cost)
{
    const struct function *function = &fold->functions.items[index].function;
    json_t *object = append_object(array);
    put_string(object, "name", index ? function->name : "");
    put_number(object, "total", cost->weight);
    put_error(object, "error", selection_error(fold->type, cost, &fold->total));
    put_place(object, function->file, function->line);
    return object;
}

static void append_side(json_t *array, const struct report *report, const struct fold *fold,
                        const struct neighbour_list *side)
{
    size_t count = count_shown(report, fold, side, limited(report, side->list.count));
    for (size_t i = 0; i < count; i++)
        append_function(array, fold, side->list.items[i].function, &side->list.items[i].cost);
}

bool calls_put_neighbours(json_t *root, const struct report *report, const struct fold *fold,
                          struct error *error)
{
    struct neighbourhood found;
    bool ok = neighbourhood_find(&found, fold, report->query->callers, error);
    json_t *array = put_array(root, "calls");
    for (size_t i = 0; i < limited(report, found.matches.count); i++) {
        const struct neighbours *match = &found.matches.items[i];
        json_t *object = append_function(array, fold, match->function, &match->total);
        append_side(put_array(object, "callers"), report, fold, &match->callers);
        append_side(put_array(object, "callees"), report, fold, &match->callees);
    }
    neighbourhood_free(&found);
    return ok;
}

/* A stack, seen from its leaf as far as the chain has come. */
struct climb {
    uint32_t node;
    int64_t weight;
};

/* Moves each stack to its caller, keeps those with the heaviest, and gives that function. */
static uint32_t climb_once(const struct fold *fold, struct climb *climbs, size_t *count,
                           int64_t *weights)
{
    const struct fold_node *nodes = fold->nodes.items;
    uint32_t heaviest = 0;
    for (size_t i = 0; i < *count; i++) {
        climbs[i].node = nodes[climbs[i].node].parent;
        weights[nodes[climbs[i].node].function] = 0;
    }
    weights[0] = 0;
    for (size_t i = 0; i < *count; i++) {
        uint32_t function = nodes[climbs[i].node].function;
        weights[function] += climbs[i].weight;
        heaviest = weights[function] > weights[heaviest] ? function : heaviest;
    }
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (nodes[climbs[i].node].function == heaviest)
            climbs[kept++] = climbs[i];
    }
    *count = kept;
    return heaviest;
}

static void add_chain(struct writer *writer, uint32_t leaf, int64_t *weights)
{
    const struct fold *fold = writer->fold;
    ARRAY(struct climb) climbs = {0};
    for (uint32_t i = 1; i < fold->nodes.count; i++) {
        if (fold->nodes.items[i].function == leaf)
            array_push(&climbs, (struct climb){i, fold->nodes.items[i].self.weight});
    }
    for (int row = 0; row < CHAIN_ROWS; row++) {
        uint32_t caller = climb_once(fold, climbs.items, &climbs.count, weights);
        if (!caller || threshold_hides(writer->report->query, weights[caller], fold->total.weight))
            break;
        add_row(writer, "  ← ", caller, weights[caller]);
    }
    array_free(&climbs);
}

void calls_write_leaves_first(FILE *out, const struct report *report, const struct fold *fold)
{
    uint32_t *ranked = fold_rank_functions(fold);
    int64_t *weights = memory_zeroed(fold->functions.count, sizeof *weights);
    struct writer writer = start_table(report, fold, "SELF", "LEAF, AND ITS HEAVIEST CALLERS");
    for (size_t i = 0;
         i + 1 < fold->functions.count && i < (report->limit ? report->limit : USUAL_MATCHES);
         i++) {
        int64_t self = fold->functions.items[ranked[i]].self.weight;
        if (!self || threshold_hides(report->query, self, fold->total.weight))
            break;
        add_row(&writer, "", ranked[i], self);
        add_chain(&writer, ranked[i], weights);
    }
    fputc('\n', out);
    table_finish(&writer.table, out, report->colour);
    free(weights);
    free(ranked);
}
