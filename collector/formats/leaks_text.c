#include "formats/leaks_text.h"

#include <ctype.h>
#include <math.h>

#include "formats/summary_parts.h"
#include "formats/table.h"

enum {
    USUAL_ROWS = 10,
    QUIET_ROWS = 3, /* For each of unsure and steady. */
    SITE_COLUMNS = 5,
    MEMORY_ROWS = 4,
    MEMORY_STEP = GROWTH_SEGMENTS / 4,
    MAX_HOLDER_CHARACTERS = 40,
    MIN_SHORT_LIVED_BYTES = 1 << 20
};

static int64_t length_of(const struct period *period)
{
    return period->end_us - period->start_us;
}

static void write_footprint(FILE *out, const struct memory_point *point)
{
    if (!point->resident_bytes)
        return;
    fprintf(out, "RSS %s", units_size(point->resident_bytes).text);
    if (point->parts.are_known)
        fprintf(out, ": %s held by the allocator, %s mapped, %s the profiler's own",
                units_size(point->parts.held_bytes).text,
                units_size(point->parts.mapped_bytes).text,
                units_size(point->parts.shim_bytes).text);
    fputs(".\n", out);
}

static void write_name(FILE *out, const struct report *report, const struct leaks *leaks)
{
    const struct leak_process *largest = leaks->processes.items;
    const struct process *process = &report->profile->processes.items[largest->process];
    const struct period *period = &largest->period;
    struct quantity uptime = units_time(period->end_us - period->program_start_us);
    fprintf(out, "%s%s%s (%u), ", summary_style(report, STYLE_BOLD), process->name,
            summary_style(report, STYLE_PLAIN), process->pid);
    if (process->ending == PROCESS_DETACHED || process->ending == PROCESS_UNFINISHED ||
        process->ending == PROCESS_LEFT || period->end_us < process->end_us) {
        fprintf(out, "up %s", uptime.text);
    } else {
        char *ending = findings_describe_ending(process->ending, process->status);
        fprintf(out, "%s after %s", ending, uptime.text);
        free(ending);
    }
    if (leaks->processes.count > 1)
        fprintf(out, ", the largest of %zu processes", leaks->processes.count);
    fputc('.', out);
}

static void write_heap(FILE *out, const struct leak_process *process, bool is_part)
{
    const struct memory_point *last = &process->points[GROWTH_SEGMENTS];
    fprintf(out, " %s %s%s", is_part ? "Native heap" : "Heap", process->is_exact ? "" : "about ",
            units_size(last->live_bytes).text);
    if (process->judgement.has_trend)
        fprintf(out, ", +%s/s", units_size(process->judgement.rate).text);
    fputs(".\n", out);
    if (!process->period.has_exited)
        write_footprint(out, last);
}

static void add_growth(struct text *text, const struct leak_site *site)
{
    const struct judgement *judgement = &site->judgement;
    if (!judgement->has_trend || judgement->rate <= 0) {
        text_add(text, site->period_us < GROWTH_MIN_PERIOD_US ? "-" : "no trend");
        return;
    }
    text_format(text, "+%s/s", units_size(judgement->rate).text);
    if (judgement->rate_variance > 0)
        text_format(text, " ±%s",
                    units_share(sqrt(judgement->rate_variance), judgement->rate).text);
}

static void add_where(struct text *text, const struct report *report, const struct leak_site *site)
{
    summary_add_site(text, report, &site->place, &type_table[TYPE_LIVE]);
    if (site->is_mapped)
        text_add(text, ", mapped");
    if (site->holder) {
        text_add(text, ", held by ");
        text_add_cut(text, site->holder, MAX_HOLDER_CHARACTERS);
    }
    if (site->process_count > 1)
        text_format(text, ", in %u processes", site->process_count);
    else if (report->findings->process_count > 1)
        text_format(text, ", in %s (%u)", report->profile->processes.items[site->process].name,
                    report->profile->processes.items[site->process].pid);
}

static void add_row(struct table *table, const struct report *report, const struct leak_site *site)
{
    table_add(table, verdict_names[site->judgement.verdict]);
    table_add(table, units_size(site->place.cost.weight).text);
    add_growth(table_cell(table), site);
    table_add(table, units_time(site->oldest_us).text);
    add_where(table_cell(table), report, site);
    if (site->judgement.verdict != VERDICT_UNSURE)
        return;
    for (size_t i = 1; i < SITE_COLUMNS; i++)
        table_cell(table);
    struct text *advice = table_cell(table);
    text_format(advice, "  %s%s", summary_style(report, STYLE_DIM), site->judgement.reason);
    if (site->judgement.watch_us)
        text_format(advice, "; watch %s longer", units_time(site->judgement.watch_us).text);
    text_add(advice, summary_style(report, STYLE_PLAIN));
}

static void write_sites(FILE *out, const struct report *report, const struct leaks *leaks)
{
    static const char *const headings[] = {"VERDICT", "LIVE", "GROWTH", "OLDEST", "ALLOCATED AT"};
    struct table table = {.column_count = SITE_COLUMNS};
    for (size_t i = 0; i < SITE_COLUMNS; i++)
        table_add(&table, headings[i]);
    size_t shown[VERDICT_COUNT] = {0};
    size_t rows = 0;
    for (size_t i = 0; i < leaks->sites.count; i++) {
        enum verdict verdict = leaks->sites.items[i].judgement.verdict;
        size_t most = rows < USUAL_ROWS && verdict <= VERDICT_GROWING ? USUAL_ROWS : QUIET_ROWS;
        if (report->limit ? rows >= report->limit : shown[verdict] >= most)
            continue;
        add_row(&table, report, &leaks->sites.items[i]);
        shown[verdict]++;
        rows++;
    }
    fputc('\n', out);
    table_finish(&table, out, report->colour);
    const char *lead = "and ";
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        size_t more = leaks_count(leaks, verdict) - shown[verdict];
        if (more)
            fprintf(out, "%s%zu more %s", lead, more, verdict_names[verdict]);
        lead = more ? ", " : lead;
    }
    if (rows < leaks->sites.count)
        fputs("; raise --limit to see them\n", out);
}

static void write_memory(FILE *out, const struct report *report, const struct leak_process *process)
{
    static const char *const headings[MEMORY_ROWS] = {"live heap", "allocator-held",
                                                      "profiler's own", "RSS, all told"};
    struct table table = {.column_count = 2 + GROWTH_SEGMENTS / MEMORY_STEP};
    table_add(&table, "MEMORY AT");
    for (size_t i = 0; i < GROWTH_POINTS; i += MEMORY_STEP)
        table_add(&table, i ? units_time(process->points[i].time_us - process->period.start_us).text
                            : "start");
    for (size_t row = 0; row < MEMORY_ROWS; row++) {
        table_add(&table, headings[row]);
        for (size_t i = 0; i < GROWTH_POINTS; i += MEMORY_STEP) {
            const struct memory_point *point = &process->points[i];
            int64_t resident_bytes = point->resident_bytes;
            int64_t bytes[] = {point->live_bytes, point->parts.held_bytes, point->parts.shim_bytes,
                               resident_bytes};
            bool is_known[] = {true, point->parts.are_known, point->parts.are_known,
                               resident_bytes != 0};
            table_add(&table, is_known[row] ? units_size(bytes[row]).text : "-");
        }
    }
    fputc('\n', out);
    table_finish(&table, out, report->colour);
}

/* The process whose resident memory grew most without its heap, or NULL. */
static const struct leak_process *most_swollen(const struct leaks *leaks)
{
    const struct leak_process *most = NULL;
    for (size_t i = 0; i < leaks->processes.count; i++) {
        const struct leak_process *process = &leaks->processes.items[i];
        if (process->swelling_bytes > (most ? most->swelling_bytes : 0))
            most = process;
    }
    return most;
}

static void write_swelling(FILE *out, const struct report *report,
                           const struct leak_process *swollen)
{
    fprintf(out, "The RSS of %s grew by %s and its live heap did not: %s\n",
            report->profile->processes.items[swollen->process].name,
            units_size(swollen->swelling_bytes).text,
            swollen->swelling == SWELLING_IN_ALLOCATOR
                ? "that is fragmentation, not a leak.\n  The allocator keeps freed memory. Try "
                  "malloc_trim(), MALLOC_ARENA_MAX=2 or another allocator."
                : "look at stacks, mapped files and pages\n  touched for the first time, in "
                  "/proc/PID/smaps.");
}

static void write_method(FILE *out, const struct report *report, const struct leaks *leaks)
{
    const struct leak_process *largest = leaks->processes.items;
    const struct scan *scan = &report->profile->processes.items[largest->process].scan;
    if (length_of(&largest->period) >= GROWTH_MIN_PERIOD_US)
        fprintf(out, "Observed for %s: a cache that is still filling looks like growth.\n",
                units_time(length_of(&largest->period)).text);
    else
        fprintf(out, "Observed for %s, too briefly to see growth.\n",
                units_time(length_of(&largest->period)).text);
    if (scan->is_done && scan->method == WIRE_SCAN_FROM_ROOTS)
        fputs("Every block was traced from the roots; a stale pointer can still hide a leak.\n",
              out);
    else if (scan->is_done && scan->method == WIRE_SCAN_THROUGH_CHUNKS)
        fputs("Sampled blocks were traced from the roots; a stale pointer can still hide a leak.\n",
              out);
}

static void write_short_lived(FILE *out, const struct report *report)
{
    const struct sites *sites = &report->findings->types[TYPE_SHORT_LIVED].sites;
    if (!sites->top.count || sites->top.items[0].cost.weight < MIN_SHORT_LIVED_BYTES)
        return;
    struct text where = {0};
    summary_add_site(&where, report, sites->top.items, &type_table[TYPE_SHORT_LIVED]);
    fprintf(out, "Short-lived: %s was freed within 10 ms at %s\n",
            units_size(sites->top.items[0].cost.weight).text, text_string(&where));
    text_free(&where);
}

static void write_hidden(FILE *out, const struct hidden_blocks *hidden, const char *whose)
{
    if (hidden->bytes)
        fprintf(out, "Suppressed: %s in %s block%s %s.\n", units_size(hidden->bytes).text,
                units_count(hidden->blocks).text, units_plural(hidden->blocks), whose);
}

static void write_details(FILE *out, const struct report *report, const struct leaks *leaks)
{
    const struct leak_process *swollen = most_swollen(leaks);
    const struct leak_process *charted = swollen ? swollen : leaks->processes.items;
    if (leaks->sites.count)
        write_sites(out, report, leaks);
    if (length_of(&charted->period) >= GROWTH_MIN_PERIOD_US)
        write_memory(out, report, charted);
    fputc('\n', out);
    if (swollen)
        write_swelling(out, report, swollen);
    write_method(out, report, leaks);
    write_short_lived(out, report);
    write_hidden(out, &leaks->built_in, "that the system's libraries keep");
}

static void write_unseen(FILE *out, const char *lead, const char *headline, const char *end)
{
    if (headline)
        fprintf(out, "%s%c%s.%s", lead, toupper(*headline), headline + 1, end);
}

static void write_passed_over(FILE *out, const struct leaks *leaks)
{
    if (!leaks->passed_over.count)
        return;
    fputs("Passed over as the system's tools:", out);
    for (size_t i = 0; i < leaks->passed_over.count; i++) {
        const struct passed_tool *tool = &leaks->passed_over.items[i];
        fprintf(out, "%s %s", i ? "," : "", tool->name);
        if (tool->process_count > 1)
            fprintf(out, " ×%u", tool->process_count);
    }
    fputs(".\n  Add --all-programs to judge them too.\n", out);
}

static void write_verdicts(FILE *out, const struct report *report, const struct leaks *leaks)
{
    bool has_details = leaks->sites.count || most_swollen(leaks);
    bool is_native_only = report->query->is_native_only;
    const char *unseen = coverage_headline(report->findings->coverage, ON_VERDICTS);
    write_name(out, report, leaks);
    if (leaks_count(leaks, VERDICT_LOST))
        fprintf(out, " Lost %s.", units_size(leaks_bytes(leaks, VERDICT_LOST)).text);
    else if (!coverage_first_lack(report->findings->coverage, ON_VERDICTS) &&
             leaks_count(leaks, VERDICT_STEADY) == leaks->sites.count)
        fputs(is_native_only ? " No leaks found in native memory." : " No leaks found.", out);
    write_unseen(out, " ", unseen, "");
    if (!has_details) {
        fputc('\n', out);
    } else {
        write_heap(out, leaks->processes.items, unseen != NULL);
        write_details(out, report, leaks);
    }
    write_hidden(out, &leaks->suppressed, "by your patterns");
    write_hidden(out, &leaks->of_runtimes, "of the runtime's own");
}

void leaks_text_write(FILE *out, const struct report *report, const struct leaks *leaks)
{
    if (leaks->processes.count) {
        write_verdicts(out, report, leaks);
    } else {
        summary_write_headline(out, report);
        write_unseen(out, "", coverage_headline(report->findings->coverage, ON_VERDICTS), "\n");
    }
    write_passed_over(out, leaks);
    const struct warning *warning;
    for (size_t next = 0; (warning = findings_next_leak_warning(report->findings, &next));)
        summary_write_warning(out, report, warning);
}
