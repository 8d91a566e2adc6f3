#include "analysis/findings.h"

#include <math.h>
#include <string.h>

#include "analysis/imported.h"
#include "analysis/leaks.h"
#include "analysis/warnings.h"
#include "base/memory.h"

enum { MAX_SITES = 20 };

static const char *label_of(const struct code *code, uint32_t stack)
{
    return code_function_at(code, code_innermost(code, stack))->name;
}

static void count_cpu_stacks(struct findings *findings, const struct code *code,
                             const struct selection *cpu)
{
    bool *is_cut = memory_zeroed(code->stacks.count, sizeof *is_cut);
    for (uint32_t i = 1; i < code->stacks.count; i++) {
        uint32_t parent = code->stacks.items[i].parent;
        is_cut[i] = parent ? is_cut[parent] : strcmp(label_of(code, i), LABEL_TRUNCATED) == 0;
    }
    for (size_t i = 0; i < cpu->entries.count; i++) {
        const struct selected *entry = &cpu->entries.items[i];
        findings->stack_samples += entry->cost.samples;
        findings->complete_samples += is_cut[entry->stack] ? 0 : entry->cost.samples;
        if (strcmp(label_of(code, entry->stack), LABEL_UNSAMPLED) == 0)
            findings->unsampled_cpu_us += entry->cost.weight;
    }
    free(is_cut);
}

static bool is_rest(const void *idleness, const struct selected *entry)
{
    return idleness_is_rest(idleness, entry);
}

static bool is_active(const void *context, const struct selected *entry)
{
    const struct idleness *idleness = context;
    return !idleness->is_idle[entry->thread] && !idleness_is_rest(idleness, entry);
}

static void study_waits(struct findings *findings, const struct profile *profile,
                        const struct selection *wall)
{
    findings->idleness = idleness_find(profile, wall);
    sites_find(&findings->rests, profile, wall, (struct site_filter){is_rest, &findings->idleness},
               1);
    for (size_t i = 0; i < wall->entries.count; i++) {
        const struct selected *entry = &wall->entries.items[i];
        if (wait_is(&profile->waits.items[entry->wait], WAIT_HIDDEN))
            findings->hidden_wait_us += entry->cost.weight;
    }
}

static void study_types(struct findings *findings, const struct profile *profile,
                        struct query query)
{
    _Static_assert(TYPE_WALL < TYPE_OFFCPU, "wall time tells which threads are idle");
    enum type_id asked = query.type;
    for (query.type = 0; query.type < TYPE_COUNT; query.type++) {
        struct selection *selection = selection_new_from(profile, &query, &findings->groundwork);
        if (query.type == TYPE_CPU)
            count_cpu_stacks(findings, &profile->code, selection);
        if (query.type == TYPE_WALL)
            study_waits(findings, profile, selection);
        bool has_waits = type_table[query.type].sample_kinds & SAMPLE_WAITING;
        struct type_findings *type = &findings->types[query.type];
        type->total = selection->total;
        struct site_filter filter = {has_waits ? is_active : NULL, &findings->idleness};
        sites_find(&type->sites, profile, selection, filter, MAX_SITES);
        spans_add(&findings->spans, profile, selection);
        if (query.type == asked)
            findings->selection = selection;
        else
            selection_free(selection);
    }
    spans_count_runs(&findings->spans, profile, &query);
    spans_rank(&findings->spans);
}

static void count_threads(struct findings *findings, const struct profile *profile,
                          const struct query *query)
{
    bool *keeps_thread = selection_threads(profile, query);
    bool *is_met = memory_zeroed(profile->threads.count, sizeof *is_met);
    bool *is_counted = memory_zeroed(profile->processes.count, sizeof *is_counted);
    for (size_t i = 1; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        if (!keeps_thread[i])
            continue;
        findings->thread_count += thread->tid && !is_met[thread->real];
        findings->idle_thread_count += findings->idleness.is_idle[i] && !is_met[thread->real];
        is_met[thread->real] = true;
        if (is_counted[thread->process])
            continue;
        is_counted[thread->process] = true;
        const struct process *process = &profile->processes.items[thread->process];
        findings->process_count++;
        findings->cpu_us += process->cpu_us;
        if (process->peak_resident_bytes > findings->peak_resident_bytes)
            findings->peak_resident_bytes = process->peak_resident_bytes;
    }
    free(is_met);
    free(is_counted);
    free(keeps_thread);
}

static void measure_times(struct findings *findings, const struct profile *profile,
                          const struct query *query)
{
    int64_t length_us = profile->end_us - profile->start_us;
    int64_t end_us = query->to_us && query->to_us < length_us ? query->to_us : length_us;
    findings->elapsed_us = end_us > query->from_us ? end_us - query->from_us : 0;
    /* The clocks cover whole processes, so the CPU time of a part comes from its samples. So
     * does that of a recording that was cut before its last status. */
    int64_t sampled_us = findings->types[TYPE_CPU].total.weight;
    if (query->from_us || query->to_us || query->thread || query->span || query->tags.count ||
        sampled_us > findings->cpu_us)
        findings->cpu_us = sampled_us;
    if (profile->processes.count == 1)
        findings->cpu_us = profile->launch.cpu_us;
}

char *findings_describe_ending(enum process_ending ending, int status)
{
    if (ending == PROCESS_EXITED)
        return memory_format("exit %d", status);
    if (ending == PROCESS_KILLED && sigabbrev_np(status))
        return memory_format("killed by SIG%s", sigabbrev_np(status));
    if (ending == PROCESS_KILLED)
        return memory_format("killed by signal %d", status);
    static const char *const words[] = {[PROCESS_UNFINISHED] = "unfinished",
                                        [PROCESS_EXECED] = "profiled in part",
                                        [PROCESS_LEFT] = "profiled in part",
                                        [PROCESS_DETACHED] = "still running",
                                        [PROCESS_OUT_OF_MEMORY] = "killed for lack of memory",
                                        [PROCESS_DIED] = "died of an unknown cause",
                                        [PROCESS_IMPORTED] = "imported"};
    return memory_copy_string(words[ending]);
}

static void name_command(struct findings *findings, const struct profile *profile)
{
    const struct launch *launch = &profile->launch;
    const struct process *first = &profile->processes.items[profile->processes.count > 1];
    findings->command = launch->command ? launch->command : first->command;
    if (!*findings->command)
        findings->command = *first->name ? first->name : "(no process)";
    if (profile->is_from_store)
        findings->ending = memory_copy_string("from the store");
    else if (profile->recording_count > 1)
        findings->ending = memory_format("%zu recordings", profile->recording_count);
    else if (launch->was_stopped)
        findings->ending = memory_copy_string("stopped after the load");
    else if (launch->command)
        findings->ending = findings_describe_ending(launch->ending, launch->status);
    else
        findings->ending = findings_describe_ending(first->ending, first->status);
}

static char *make_headline(const struct findings *findings)
{
    struct text line = {0};
    text_format(&line, "%s, %s elapsed, %s CPU", findings->ending,
                units_time(findings->elapsed_us).text, units_time(findings->cpu_us).text);
    if (findings->jobs.list.count)
        text_format(&line, ", %zu commands, %.1f of %u core%s used", findings->jobs.command_count,
                    (double)findings->cpu_us / (double)(findings->elapsed_us + 1),
                    findings->jobs.cores, units_plural(findings->jobs.cores));
    else if (findings->process_count > 1)
        text_format(&line, ", %zu processes", findings->process_count);
    bool has_threads = findings->thread_count > findings->process_count;
    if (has_threads)
        text_format(&line, ", %zu threads", findings->thread_count);
    if (has_threads && findings->idle_thread_count)
        text_format(&line, " (%zu idle throughout)", findings->idle_thread_count);
    if (findings->stack_samples)
        text_format(
            &line, ", %s complete stacks",
            units_share((double)findings->complete_samples, (double)findings->stack_samples).text);
    return text_take(&line);
}

static struct coverage *find_coverage(const struct findings *findings,
                                      const struct profile *profile, const struct query *query)
{
    const struct leaks *leaks = findings->groundwork.leaks;
    bool *keeps_process = selection_processes(profile, query);
    struct coverage_scope scope = {.keeps_process = keeps_process,
                                   .is_passed_over = leaks->is_passed_over,
                                   .is_native_only = query->is_native_only,
                                   .from_us = query_from_us(query, profile->start_us),
                                   .to_us = query_to_us(query, profile->start_us),
                                   .unsampled_us = findings->unsampled_cpu_us,
                                   .heap_count = leaks->processes.count,
                                   .doubtful_bytes = leaks->doubtful_bytes};
    for (enum type_id type = 0; type < TYPE_COUNT; type++) {
        scope.totals[type] = findings->types[type].total.weight;
        scope.samples[type] = findings->types[type].total.samples;
    }
    for (size_t i = 0; i < leaks->processes.count; i++) {
        const struct leak_process *judged = &leaks->processes.items[i];
        const struct process *process = &profile->processes.items[judged->process];
        if (process->scan.is_done && process->scan.method == WIRE_SCAN_OF_SAMPLES) {
            scope.untraced = scope.untraced ? scope.untraced : process;
            scope.untraced_count++;
        }
        if (process->scan.is_done || !judged->points[GROWTH_SEGMENTS].live_bytes)
            continue;
        scope.unscanned = scope.unscanned ? scope.unscanned : process;
        scope.unscanned_count++;
    }
    struct coverage *coverage = coverage_new(profile, &scope);
    free(keeps_process);
    return coverage;
}

double findings_error(const struct findings *findings, enum type_id type, int64_t weight,
                      double sampling_error)
{
    bool is_total = weight >= findings->types[type].total.weight;
    double share = coverage_error_share(findings->coverage, type, is_total);
    return isinf(share) ? share : hypot(sampling_error, share * (double)weight);
}

struct findings *findings_new(const struct profile *profile, const struct query *query)
{
    struct findings *findings = memory_zeroed(1, sizeof *findings);
    findings->groundwork = groundwork_for_all_types(profile, query);
    study_types(findings, profile, *query);
    count_threads(findings, profile, query);
    measure_times(findings, profile, query);
    name_command(findings, profile);
    jobs_find(&findings->jobs, profile, query);
    findings->headline = make_headline(findings);
    imported_revise(findings, profile, query);
    findings->coverage = find_coverage(findings, profile, query);
    warnings_explain_empty(findings, profile, query);
    imported_add_warnings(findings, profile);
    warnings_add_unseen(findings);
    if (!imported_is_all(profile))
        warnings_add_doubts(findings, profile);
    warnings_add_coarse_range(findings, profile, query);
    return findings;
}

void findings_free(struct findings *findings)
{
    if (!findings)
        return;
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        sites_free(&findings->types[i].sites);
        warning_free(&findings->types[i].empty);
    }
    for (size_t i = 0; i < findings->warnings.count; i++)
        warning_free(&findings->warnings.items[i]);
    array_free(&findings->warnings);
    coverage_free(findings->coverage);
    groundwork_free(&findings->groundwork);
    selection_free(findings->selection);
    jobs_free(&findings->jobs);
    spans_free(&findings->spans);
    idleness_free(&findings->idleness);
    sites_free(&findings->rests);
    free(findings->headline);
    free(findings->ending);
    free(findings);
}
