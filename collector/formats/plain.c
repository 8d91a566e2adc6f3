#include "formats/plain.h"

#include <math.h>

#include "analysis/fold.h"
#include "analysis/imported.h"
#include "analysis/threshold.h"
#include "formats/calls.h"
#include "formats/leaves_first.h"
#include "formats/row_names.h"
#include "formats/summary.h"
#include "formats/summary_parts.h"
#include "formats/table.h"
#include "profile/command_line.h"

enum { SITE_ROWS = 5, FUNCTION_ROWS = 15, FUNCTION_ROWS_AFTER_SUMMARY = 10, FUNCTION_COLUMNS = 6 };

static void add_cost(struct table *table, const struct fold *fold, const struct cost *cost)
{
    table_add(table, units_show(type_table[fold->type].unit, (double)cost->weight).text);
    table_add(table, units_share((double)cost->weight, (double)fold->total.weight).text);
}

static int compare_totals(const void *left, const void *right)
{
    const struct fold_function *first = left;
    const struct fold_function *second = right;
    return COMPARE(second->total.weight, first->total.weight);
}

static void write_groups(FILE *out, const struct report *report, const struct fold *fold,
                         size_t max_rows)
{
    ARRAY(struct fold_function) groups = {0};
    for (uint32_t i = fold->nodes.items[0].first_child; i; i = fold->nodes.items[i].next_sibling)
        array_push(&groups, fold->functions.items[fold->nodes.items[i].function]);
    array_sort(&groups, compare_totals);
    struct table table = {.column_count = 3};
    table_add(&table, "TOTAL");
    table_add(&table, "SHARE");
    table_add_capitals(&table, query_group_key(report->query));
    for (size_t i = 0; i < groups.count && i < max_rows; i++) {
        add_cost(&table, fold, &groups.items[i].total);
        table_add(&table, groups.items[i].function.name);
    }
    fputc('\n', out);
    table_finish(&table, out, report->colour);
    if (groups.count > max_rows)
        fprintf(out, "and %zu more; raise --limit to see them\n", groups.count - max_rows);
    array_free(&groups);
}

static void write_functions(FILE *out, const struct report *report, const struct fold *fold,
                            size_t max_rows)
{
    static const char *const headings[] = {"SELF", "SHARE", "TOTAL", "SHARE", "ERROR"};
    const struct type *type = &type_table[fold->type];
    bool has_error = imported_counts_samples(report->profile, fold->type);
    struct table table = {.column_count = FUNCTION_COLUMNS - !has_error};
    for (size_t i = 0; i < LENGTH_OF(headings) - !has_error; i++)
        table_add(&table, headings[i]);
    struct text *title = table_cell(&table);
    text_format(title, "FUNCTION (%s: %s", type->name,
                units_show(type->unit, (double)fold->total.weight).text);
    if (has_error)
        text_format(title, ", from %s sample%s", units_count(fold->total.samples).text,
                    units_plural((double)fold->total.samples));
    text_add(title, ")");

    uint32_t *ranked = fold_rank_functions(fold);
    size_t rows = 0;
    for (size_t i = 0; i + 1 < fold->functions.count; i++) {
        const struct fold_function *row = &fold->functions.items[ranked[i]];
        bool is_scaffolding = row->function.is_system && !row->self.weight && !report->limit;
        bool is_small = threshold_hides(report->query, row->total.weight, fold->total.weight);
        if (row->function.kind == FUNCTION_GROUP || is_scaffolding || is_small ||
            rows++ >= max_rows)
            continue;
        add_cost(&table, fold, &row->self);
        add_cost(&table, fold, &row->total);
        double error = report_error(report, fold, &row->total);
        if (has_error && isinf(error))
            table_add(&table, "unknown");
        else if (has_error)
            text_format(table_cell(&table), "±%s",
                        error > 0 ? units_show(type->unit, error).text : "0");
        struct text *cell = table_cell(&table);
        summary_add_place(cell, report, row->function.name, row->function.file, row->function.line);
        row_name_add_binary(cell, &report->profile->code, &row->function);
    }
    free(ranked);
    fputc('\n', out);
    table_finish(&table, out, report->colour);
    if (rows > max_rows)
        fprintf(out, "and %zu more; raise --limit to see them\n", rows - max_rows);
}

static bool write_tables(FILE *out, const struct report *report, size_t usual_rows,
                         struct error *error)
{
    const struct query *query = report->query;
    struct fold *fold = report_fold(report);
    size_t max_rows = report_rows(report, usual_rows);
    bool ok = true;
    if (fold->total.weight && query_group_key(query))
        write_groups(out, report, fold, max_rows);
    if (query->callers)
        ok = calls_write_neighbours(out, report, fold, error);
    else if (fold->total.weight && query->is_reversed)
        leaves_first_write(out, report, fold);
    else if (fold->total.weight)
        write_functions(out, report, fold, max_rows);
    fold_free(fold);
    return ok;
}

static void write_next_steps(FILE *out, const struct report *report)
{
    struct text path = {0};
    command_line_quote(&path, report->recording);
    fprintf(out, "\nFlame graphs: prof view %s\n", text_string(&path));
    fprintf(out, "More tables:  prof report %s --type wall (or alloc, live)\n", text_string(&path));
    text_free(&path);
}

static void write_other_types(FILE *out, const struct report *report)
{
    struct text list = {0};
    imported_list_types(&list, report->profile, ~(1U << report->query->type));
    if (list.length && !report->query->has_type)
        fprintf(out, "\nMore tables, with --type: %s\n", text_string(&list));
    text_free(&list);
}

bool plain_write(FILE *out, const struct report *report, struct error *error)
{
    const struct query *query = report->query;

    bool is_of_calls = query->callers || query->is_reversed || query->splits_lines;
    if (!report->profile->imports.count && !query->has_type && !query_group_key(query) &&
        !is_of_calls) {
        summary_write(out, report);
        bool ok = write_tables(out, report, FUNCTION_ROWS_AFTER_SUMMARY, error);
        if (report->findings->process_count && report->profile->recording_count == 1)
            write_next_steps(out, report);
        return ok;
    }
    summary_write_headline(out, report);
    if (!is_of_calls)
        summary_write_sites(out, report, query->type, report_rows(report, SITE_ROWS));
    bool ok = write_tables(out, report, FUNCTION_ROWS, error);
    summary_write_warnings(out, report, 1U << query->type);
    write_other_types(out, report);
    return ok;
}
