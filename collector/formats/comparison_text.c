/* A comparison for a terminal: the total, then the functions that changed most. */
#include "base/strings.h"
#include "base/units.h"
#include "formats/comparison_format.h"
#include "formats/table.h"

enum { DEFAULT_ROWS = 10, DEFAULT_UNCLEAR_ROWS = 3, NAME_CHARACTERS = 80 };

static const char *const headings[] = {
    "VERDICT", "BEFORE", "AFTER", "CHANGE", "", "INTERVAL", "FUNCTION, BY SELF COST"};

static void add_row(struct table *table, const struct comparison *comparison,
                    const struct function *function, const struct change *change)
{
    while (table->cells.count < LENGTH_OF(headings))
        table_add(table, headings[table->cells.count]);
    table_add(table, change_verdict_names[change->verdict]);
    table_add(table, comparison_show(comparison, change->before).text);
    table_add(table, comparison_show(comparison, change->after).text);
    table_add(table, comparison_show_signed(comparison, change->after - change->before).text);
    table_add(table, comparison_show_relative(change).text);
    comparison_add_interval(table_cell(table), comparison, change);
    struct text *name = table_cell(table);
    text_add_cut(name, function->name, NAME_CHARACTERS);
    if (*function->file)
        text_format(name, "  %s", path_base_name(function->file));
    if (*function->file && function->line)
        text_format(name, ":%u", function->line);
}

/* Gives how many of that verdict did not fit. */
static size_t add_rows(struct table *table, const struct comparison_report *report,
                       enum change_verdict verdict, size_t most)
{
    const struct comparison *comparison = report->comparison;
    size_t count = 0;
    for (size_t i = 0; i < comparison->ranked_functions.count; i++) {
        uint32_t index = comparison->ranked_functions.items[i];
        struct change change = comparison_judge(comparison, &comparison->by_function[index].self);
        if (change.verdict == verdict && change.before != change.after &&
            comparison_lists(report, &comparison->by_function[index].self) && count++ < most)
            add_row(table, comparison, &comparison->tree->functions.items[index].function, &change);
    }
    return count > most ? count - most : 0;
}

static void write_functions(FILE *out, const struct comparison_report *report)
{
    const struct comparison *comparison = report->comparison;
    struct table table = {.column_count = LENGTH_OF(headings)};
    size_t most = report->limit ? report->limit : DEFAULT_ROWS;
    size_t left_out = add_rows(&table, report, CHANGE_WORSE, most);
    left_out += add_rows(&table, report, CHANGE_BETTER, most);
    bool lists_all = report->limit || comparison->noise == NOISE_UNKNOWN;
    left_out += add_rows(&table, report, CHANGE_UNCLEAR, lists_all ? most : DEFAULT_UNCLEAR_ROWS);
    if (!table.cells.count)
        fputs("No function's cost differs.\n", out);
    table_finish(&table, out, report->colour);
    if (left_out)
        fprintf(out, "And %zu more; see --limit.\n", left_out);
}

bool comparison_text_write(FILE *out, const struct comparison_report *report, struct error *error)
{
    (void)error;
    const struct comparison *comparison = report->comparison;
    const char *plain = report->colour ? STYLE_PLAIN : "";
    fprintf(out, "Before: %s\nAfter:  %s\n", comparison->labels[SIDE_BEFORE],
            comparison->labels[SIDE_AFTER]);
    if (*report->filter)
        fprintf(out, "Narrowed by %s\n", report->filter);
    char *headline = comparison_headline(comparison);
    fprintf(out, "%s%s%s\n\n", report->colour ? STYLE_BOLD : "", headline, plain);
    free(headline);
    write_functions(out, report);
    if (comparison->warnings.count || comparison->rules.has_gate)
        fputc('\n', out);
    for (size_t i = 0; i < comparison->warnings.count; i++)
        fprintf(out, "%s%s%s %s\n", report->colour ? STYLE_YELLOW : "",
                comparison->warnings.items[i].cause, plain,
                comparison->warnings.items[i].next_step);
    if (comparison->rules.has_gate)
        fprintf(out, "The gate of %g%% %s.\n", comparison->rules.gate_share * PERCENT,
                comparison->gate == GATE_UNDECIDED ? "is undecided: too much was unseen"
                                                   : gate_names[comparison->gate]);
    return true;
}
