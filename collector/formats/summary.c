#include "formats/summary.h"

#include "formats/summary_jobs.h"
#include "formats/summary_parts.h"
#include "formats/table.h"

enum {
    MAX_SPAN_CHARACTERS = 64,
    WALL_ROWS = 4,
    CPU_ROWS = 3,
    ALLOCATED_ROWS = 3,
    LIVE_ROWS = 2,
    SPAN_ROWS = 3,
    BUILD_JOBS = 4
};

static const double min_waiting_share = 0.02;

/* Whether the top of the wall table would only repeat the CPU table. */
static bool is_cpu_bound(const struct findings *findings)
{
    const struct sites *wall = &findings->types[TYPE_WALL].sites;
    return findings->stack_samples && (double)findings->types[TYPE_OFFCPU].sites.total.weight <
                                          min_waiting_share * (double)wall->total.weight;
}

static void write_section(FILE *out, const struct report *report, enum type_id type, size_t rows)
{
    summary_write_sites(out, report, type, report_rows(report, rows));
}

static void write_rests(FILE *out, const struct report *report)
{
    const struct sites *rests = &report->findings->rests;
    double active_us = (double)report->findings->types[TYPE_WALL].sites.total.weight;
    if (!rests->top.count || (double)rests->total.weight < min_waiting_share * active_us)
        return;
    struct text where = {0};
    summary_add_site(&where, report, rests->top.items, &type_table[TYPE_WALL]);
    fprintf(out, "Left out: %s of waiting for work, the most at %s\n",
            units_time(rests->total.weight).text, text_string(&where));
    text_free(&where);
}

static void write_time(FILE *out, const struct report *report)
{
    const struct type_findings *types = report->findings->types;
    if (!is_cpu_bound(report->findings)) {
        write_section(out, report, TYPE_WALL, WALL_ROWS);
        write_rests(out, report);
        write_section(out, report, TYPE_CPU, CPU_ROWS);
        return;
    }
    double wall_us = (double)types[TYPE_WALL].sites.total.weight;
    double waiting_us = (double)types[TYPE_OFFCPU].sites.total.weight;
    fprintf(out, "\n%sWALL%s  %s, %s of it running\n", summary_style(report, STYLE_BOLD),
            summary_style(report, STYLE_PLAIN), units_time(wall_us).text,
            units_share(wall_us - waiting_us, wall_us).text);
    write_rests(out, report);
    write_section(out, report, TYPE_CPU, CPU_ROWS + WALL_ROWS - 1);
}

static void write_spans(FILE *out, const struct report *report)
{
    static const enum type_id columns[] = {TYPE_WALL, TYPE_CPU, TYPE_ALLOC};
    const struct spans *spans = &report->findings->spans;
    if (!spans->list.count)
        return;
    bool has_runs = false;
    for (size_t i = 0; i < spans->list.count; i++)
        has_runs |= spans->list.items[i].runs > 0;
    struct table table = {.column_count = LENGTH_OF(columns) + 1 + has_runs};
    for (size_t column = 0; column < LENGTH_OF(columns); column++)
        table_add_capitals(&table, type_table[columns[column]].title);
    if (has_runs)
        table_add(&table, "RUNS");
    table_add(&table, "SPAN");
    size_t max_rows = report_rows(report, SPAN_ROWS);
    if (spans->list.count > max_rows)
        text_format(array_last(&table.cells), " (%zu in all)", spans->list.count);
    for (size_t i = 0; i < spans->list.count && i < max_rows; i++) {
        const struct span_cost *span = &spans->list.items[i];
        for (size_t column = 0; column < LENGTH_OF(columns); column++) {
            enum type_id type = columns[column];
            table_add(&table, units_show(type_table[type].unit, (double)span->weights[type]).text);
        }
        if (has_runs)
            table_add(&table, units_count(span->runs).text);
        text_add_cut(table_cell(&table), span->name, MAX_SPAN_CHARACTERS);
    }
    fputc('\n', out);
    table_finish(&table, out, report->colour);
}

static void write_lost(FILE *out, const struct report *report)
{
    const struct findings *findings = report->whole_run ? report->whole_run : report->findings;
    const struct sites *lost = &findings->types[TYPE_LOST].sites;
    const struct unseen *skipped = coverage_skipped_scan(findings->coverage);
    struct text where = {0};
    if (lost->top.count) {
        summary_add_site(&where, report, lost->top.items, &type_table[TYPE_LOST]);
        fprintf(out, "%s%s is lost, %s %s; see `prof leaks`.\n",
                lost->total.variance > 0 ? "About " : "", units_size(lost->total.weight).text,
                lost->top.count > 1 ? "the most at" : "at", text_string(&where));
    }
    if (skipped)
        fprintf(out, "%s\n", skipped->warning.cause);
    text_free(&where);
}

void summary_write(FILE *out, const struct report *report)
{
    const struct type_findings *types = report->findings->types;
    summary_write_headline(out, report);
    summary_jobs_write(out, report);
    write_spans(out, report);
    /* In a build, wall time is parents waiting, and what is live is what each left at its exit. */
    bool is_build = report->findings->jobs.list.count >= BUILD_JOBS;
    if (is_build)
        write_section(out, report, TYPE_CPU, CPU_ROWS);
    else
        write_time(out, report);
    write_section(out, report, TYPE_ALLOC, ALLOCATED_ROWS);
    if (!is_build)
        write_section(out, report, TYPE_LIVE, LIVE_ROWS);
    write_lost(out, report);
    uint32_t warned = 1U << TYPE_WALL | 1U << TYPE_CPU | 1U << TYPE_ALLOC;
    /* A heap that was all freed is a finding, and nothing to warn of. */
    if (types[TYPE_ALLOC].total.weight && !types[TYPE_LIVE].total.weight &&
        !coverage_first_lack(report->findings->coverage, 1U << TYPE_LIVE))
        fprintf(out, "%s\n", types[TYPE_LIVE].empty.cause);
    else
        warned |= 1U << TYPE_LIVE;
    summary_write_warnings(out, report, warned);
}
