/* A comparison for scripts. */
#include <math.h>

#include "base/memory.h"
#include "formats/comparison_format.h"
#include "formats/coverage_json.h"
#include "formats/json_parts.h"

/* A stack can be long, and there can be very many. */
enum { DEFAULT_STACKS = 20 };

static void put_amount(json_t *object, const char *key, double amount)
{
    const double largest_whole = 0x1p62;
    if (!isfinite(amount))
        put(object, key, json_null());
    else if (amount == floor(amount) && fabs(amount) < largest_whole)
        put_number(object, key, (int64_t)amount);
    else
        put(object, key, json_real(amount));
}

static void put_change(json_t *object, struct change change)
{
    put_amount(object, "before", change.before);
    put_amount(object, "after", change.after);
    put_amount(object, "change", change.after - change.before);
    put_amount(object, "low", change.low);
    put_amount(object, "high", change.high);
    put_string(object, "verdict", change_verdict_names[change.verdict]);
}

static void put_sides(json_t *root, const struct comparison *comparison)
{
    json_t *sides = put_object(root, "sides");
    for (enum side side = 0; side < SIDES; side++) {
        json_t *object = put_object(sides, side_names[side]);
        put_string(object, "name", comparison->labels[side]);
        put_number(object, "samples", comparison->by_node[0].total.sides[side].samples);
        put_amount(object, "scale", comparison->scales[side]);
        coverage_json_put_side(object, &comparison->coverage, side);
    }
}

static void put_totals(json_t *root, const struct comparison *comparison)
{
    static const char *const keys[MEASURES] = {"stack_total", "elapsed", "cpu"};
    put_change(put_object(root, "total"), comparison->totals[comparison->rules.total]);
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        if (measure == MEASURE_STACKS || comparison->times.count)
            put_change(put_object(root, keys[measure]), comparison->totals[measure]);
        else
            put(root, keys[measure], json_null());
    }
}

/* Of the first `count` in rank, those that the report lists. */
static void add_functions(json_t *array, const struct comparison_report *report, size_t count)
{
    const struct comparison *comparison = report->comparison;
    size_t most = report->limit ? report->limit : SIZE_MAX;
    for (size_t i = 0; i < count && json_array_size(array) < most; i++) {
        uint32_t index = comparison->ranked_functions.items[i];
        const struct function *function = &comparison->tree->functions.items[index].function;
        const struct tallies *tallies = &comparison->by_function[index];
        if (!comparison_lists(report, &tallies->self))
            continue;
        json_t *object = append_object(array);
        put_string(object, "name", function->name);
        put_place(object, function->file, function->line);
        put_string(object, "module", comparison->names->code.modules.items[function->module].path);
        put_change(object, comparison_judge(comparison, &tallies->self));
        put_change(put_object(object, "total"), comparison_judge(comparison, &tallies->total));
    }
}

static void put_stacks(json_t *root, const struct comparison_report *report, size_t most)
{
    const struct comparison *comparison = report->comparison;
    const struct fold *tree = comparison->tree;
    put_number(root, "stack_count", (int64_t)comparison->ranked_stacks.count);
    json_t *array = put_array(root, "stacks");
    for (size_t i = 0; i < comparison->ranked_stacks.count && json_array_size(array) < most; i++) {
        uint32_t leaf = comparison->ranked_stacks.items[i];
        if (!comparison_lists(report, &comparison->by_node[leaf].self))
            continue;
        json_t *object = append_object(array);
        json_t *names = put_array(object, "stack");
        for (uint32_t node = leaf; node; node = tree->nodes.items[node].parent) {
            const char *name =
                tree->functions.items[tree->nodes.items[node].function].function.name;
            json_array_append_new(names, memory_checked(json_string(name)));
        }
        put_change(object, comparison_judge(comparison, &comparison->by_node[leaf].self));
    }
}

bool comparison_json_write(FILE *out, const struct comparison_report *report, struct error *error)
{
    (void)error;
    const struct comparison *comparison = report->comparison;
    json_t *root = json_document_new();
    put_string(root, "type", comparison->type.name);
    put_string(root, "unit", units_name(comparison->type.unit));
    put_string(root, "noise", noise_names[comparison->noise]);
    put_number(root, "runs", (int64_t)comparison->pair_count);
    put_sides(root, comparison);
    put_totals(root, comparison);
    put_string(root, "gate", gate_names[comparison->gate]);
    json_t *warnings = put_array(root, "warnings");
    for (size_t i = 0; i < comparison->warnings.count; i++)
        append_warning(warnings, &comparison->warnings.items[i]);
    put_number(root, "function_count", (int64_t)comparison->ranked_functions.count);
    add_functions(put_array(root, "functions"), report, comparison->ranked_functions.count);
    struct comparison_report waits = *report;
    waits.comparison = comparison->waits;
    add_functions(put_array(root, "waits"), &waits, comparison_count_changed_waits(comparison));
    put_stacks(root, report, report->limit ? report->limit : DEFAULT_STACKS);
    json_document_finish(root, out);
    return true;
}
