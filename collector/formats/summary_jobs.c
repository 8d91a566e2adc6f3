#include "formats/summary_jobs.h"

#include <string.h>

#include "formats/summary_parts.h"
#include "formats/table.h"

enum {
    JOB_ROWS = 5,
    ALONE_ROWS = 2,
    PROGRAMS = 4,
    BAR_CELLS = 24,
    COMMAND_CHARACTERS = 48,
    PROGRAM_CHARACTERS = 20,
    NOTABLE_OWN_SHARE = 100
};

static void add_bar(struct text *bar, const struct profile *profile, const struct job *job)
{
    double cell_us = (double)(profile->end_us - profile->start_us + 1) / BAR_CELLS;
    int first = (int)((double)(job->start_us - profile->start_us) / cell_us);
    int last = (int)((double)(job->end_us - profile->start_us) / cell_us);
    text_add(bar, "|");
    for (int cell = 0; cell < BAR_CELLS; cell++)
        text_add(bar, cell >= first && cell <= last ? "#" : ".");
    text_add(bar, "|");
}

static void write_longest(FILE *out, const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct jobs *jobs = &report->findings->jobs;
    struct quantity length = units_time(profile->end_us - profile->start_us);
    struct table table = {.column_count = 4};
    table_add(&table, "ELAPSED");
    table_add(&table, "CPU");
    table_add(&table, "COMMAND");
    text_format(table_cell(&table), "0%*s", BAR_CELLS + 1, length.text);
    for (size_t i = 0; i < jobs->list.count && i < report_rows(report, JOB_ROWS); i++) {
        const struct job *job = &jobs->list.items[i];
        table_add(&table, units_time(job->end_us - job->start_us).text);
        table_add(&table, units_time(job->cpu_us).text);
        summary_add_command(table_cell(&table), profile->processes.items[job->process].command,
                            COMMAND_CHARACTERS);
        add_bar(table_cell(&table), profile, job);
    }
    fputc('\n', out);
    table_finish(&table, out, report->colour);
}

static void write_alone(FILE *out, const struct profile *profile, const struct jobs *jobs)
{
    if (jobs->most_at_once == 1) {
        fputs("The commands ran one at a time.\n", out);
        return;
    }
    for (size_t i = 0; i < jobs->alone.count && i < ALONE_ROWS; i++) {
        const struct job *alone = &jobs->alone.items[i];
        struct text command = {0};
        summary_add_command(&command, profile->processes.items[alone->process].command,
                            COMMAND_CHARACTERS);
        fprintf(out, "From %s to %s only `%s` was running.\n",
                units_time(alone->start_us - profile->start_us).text,
                units_time(alone->end_us - profile->start_us).text, text_string(&command));
        text_free(&command);
    }
}

static void write_programs(FILE *out, const struct jobs *jobs)
{
    struct text line = {0};
    for (size_t i = 0; i < jobs->programs.count && i < PROGRAMS; i++) {
        const struct program_time *program = &jobs->programs.items[i];
        text_add(&line, i ? ", " : "");
        text_add_cut(&line, program->name, PROGRAM_CHARACTERS);
        text_format(&line, " %s", units_time(program->cpu_us).text);
        if (program->process_count > 1)
            text_format(&line, " (×%zu)", program->process_count);
    }
    fprintf(out, "CPU by program: %s%s\n", text_string(&line),
            jobs->programs.count > PROGRAMS ? ", …" : ".");
    text_free(&line);
}

/* `time` counts the shim's threads too, and in a build of brief commands that shows. */
static void write_own_time(FILE *out, const struct report *report)
{
    int64_t own_us = 0;
    for (size_t i = 1; i < report->profile->processes.count; i++)
        own_us += report->profile->processes.items[i].helper_cpu_us;
    int64_t total_us = report->findings->cpu_us + own_us;
    if (!query_narrows(report->query) && own_us > total_us / NOTABLE_OWN_SHARE)
        fprintf(out, "With %s in the profiler's own threads, the tree used %s.\n",
                units_time(own_us).text, units_time(total_us).text);
}

void summary_jobs_write(FILE *out, const struct report *report)
{
    const struct jobs *jobs = &report->findings->jobs;
    if (!jobs->list.count)
        return;
    write_longest(out, report);
    write_alone(out, report->profile, jobs);
    write_programs(out, jobs);
    write_own_time(out, report);
}
