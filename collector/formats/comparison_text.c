/* A comparison for a terminal: the totals, then the waits and functions that changed most. */
#include "base/strings.h"
#include "base/units.h"
#include "formats/comparison_format.h"
#include "formats/table.h"

enum { DEFAULT_ROWS = 10, DEFAULT_UNCLEAR_ROWS = 3, DEFAULT_WAIT_ROWS = 5, NAME_CHARACTERS = 80 };

static const char *const headings[] = {
    "VERDICT", "BEFORE", "AFTER", "CHANGE", "", "INTERVAL", "FUNCTION, BY SELF COST"};

static void add_row(struct table *table, const struct comparison *comparison,
                    const struct function *function, const struct change *change)
{
    enum unit unit = comparison->type.unit;
    while (table->cells.count < LENGTH_OF(headings))
        table_add(table, headings[table->cells.count]);
    table_add(table, change_verdict_names[change->verdict]);
    table_add(table, comparison_show(unit, change->before).text);
    table_add(table, comparison_show(unit, change->after).text);
    table_add(table, comparison_show_signed(unit, change->after - change->before).text);
    table_add(table, comparison_show_relative(change).text);
    comparison_add_interval(table_cell(table), unit, change);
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
        fputs(comparison->entries.count ? "No function's cost differs.\n"
                                        : "No function was seen on either side.\n",
              out);
    table_finish(&table, out, report->colour);
    if (left_out)
        fprintf(out, "And %zu more; see --limit.\n", left_out);
}

static void write_waits(FILE *out, const struct comparison_report *report)
{
    if (!comparison_count_changed_waits(report->comparison))
        return;
    struct comparison_report waits = *report;
    waits.comparison = report->comparison->waits;
    struct table table = {.column_count = LENGTH_OF(headings)};
    for (size_t i = 0; i + 1 < LENGTH_OF(headings); i++)
        table_add(&table, headings[i]);
    table_add(&table, "WAIT, SUMMED OVER THREADS");
    size_t most = report->limit ? report->limit : DEFAULT_WAIT_ROWS;
    size_t left_out = add_rows(&table, &waits, CHANGE_WORSE, most);
    left_out += add_rows(&table, &waits, CHANGE_BETTER, most);
    table_finish(&table, out, report->colour);
    if (left_out)
        fprintf(out, "And %zu more; see --limit.\n", left_out);
    fputc('\n', out);
}

static void write_gate(FILE *out, const struct comparison *comparison)
{
    const struct comparison_rules *rules = &comparison->rules;
    fprintf(out, "The gate of %g%% on %s%s %s.\n", rules->gate_share * PERCENT,
            rules->adds_elapsed ? "elapsed and " : "", measure_names[rules->total],
            comparison->gate == GATE_UNDECIDED ? "is undecided: too much was unseen"
                                               : gate_names[comparison->gate]);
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
    char *headline = comparison_headline(comparison, "\n");
    fprintf(out, "%s%s%s\n\n", report->colour ? STYLE_BOLD : "", headline, plain);
    free(headline);
    write_waits(out, report);
    write_functions(out, report);
    if (comparison->warnings.count || comparison->rules.has_gate)
        fputc('\n', out);
    for (size_t i = 0; i < comparison->warnings.count; i++)
        fprintf(out, "%s%s%s %s\n", report->colour ? STYLE_YELLOW : "",
                comparison->warnings.items[i].cause, plain,
                comparison->warnings.items[i].next_step);
    if (comparison->rules.has_gate)
        write_gate(out, comparison);
    return true;
}
