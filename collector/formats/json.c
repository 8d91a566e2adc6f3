#include "formats/json.h"

#include "analysis/fold.h"
#include "analysis/imported.h"
#include "analysis/threshold.h"
#include "formats/calls.h"
#include "formats/coverage_json.h"
#include "formats/json_parts.h"

static const char *kind_of(const struct function *function)
{
    if (function->kind == FUNCTION_LABEL)
        return "label";
    if (function->kind == FUNCTION_GROUP)
        return "group";
    if (function->language == LANGUAGE_NATIVE && function->is_system)
        return "system";
    return json_language_names[function->language];
}

static bool put_functions(json_t *root, const struct report *report, struct error *error)
{
    struct fold *fold = report_fold(report);
    uint32_t *ranked = fold_rank_functions(fold);
    put_number(root, "function_count", (int64_t)fold->functions.count - 1);
    json_t *array = put_array(root, "functions");
    size_t count = fold->functions.count - 1;
    for (size_t i = 0; i < count && json_array_size(array) < report_limited(report, count); i++) {
        const struct fold_function *row = &fold->functions.items[ranked[i]];
        if (threshold_hides(report->query, row->total.weight, fold->total.weight))
            continue;
        json_t *object = append_object(array);
        put_string(object, "name", row->function.name);
        put_string(object, "kind", kind_of(&row->function));
        put_number(object, "self", row->self.weight);
        put_number(object, "total", row->total.weight);
        put_place(object, row->function.file, row->function.line);
        put_string(object, "module",
                   report->profile->code.modules.items[row->function.module].path);
        put_number(object, "samples", row->total.samples);
        put_error(object, "error", report_error(report, fold, &row->total));
        put_error(object, "self_error", report_error(report, fold, &row->self));
    }
    bool ok = !report->query->callers || calls_put_neighbours(root, report, fold, error);
    free(ranked);
    fold_free(fold);
    return ok;
}

static void put_spans(json_t *root, const struct report *report)
{
    const struct spans *spans = &report->findings->spans;
    json_t *array = put_array(root, "spans");
    for (size_t i = 0; i < report_limited(report, spans->list.count); i++) {
        const struct span_cost *span = &spans->list.items[i];
        json_t *object = append_object(array);
        put_string(object, "name", span->name);
        put_number(object, "total", span->weights[report->query->type]);
        put_if(object, "runs", span->runs > 0, span->runs);
    }
}

static void put_sites(json_t *root, const struct report *report, const struct sites *sites)
{
    json_t *array = put_array(root, "sites");
    for (size_t i = 0; i < report_limited(report, sites->top.count); i++) {
        const struct site *site = &sites->top.items[i];
        json_t *object = append_object(array);
        put_site(object, &report->profile->code, site);
        put_number(object, "value", site->cost.weight);
        put_error(
            object, "error",
            findings_error(report->findings, report->query->type, site->cost.weight, site->error));
        put_string(object, "on", site->on);
    }
}

static int compare_starts(const void *left, const void *right)
{
    const struct process *first = *(const struct process *const *)left;
    const struct process *second = *(const struct process *const *)right;
    return first->start_us != second->start_us ? COMPARE(first->start_us, second->start_us)
                                               : COMPARE(first, second);
}

/* On a busy machine a child's stream can arrive before its parent's. */
static void put_processes(json_t *root, const struct report *report)
{
    const struct profile *profile = report->profile;
    bool *keeps = selection_processes(profile, report->query);

    ARRAY(const struct process *) kept = {0};
    for (size_t i = 1; i < profile->processes.count; i++) {
        if (keeps[i])
            array_push(&kept, &profile->processes.items[i]);
    }
    array_sort(&kept, compare_starts);

    json_t *array = put_array(root, "processes");
    for (size_t i = 0; i < report_limited(report, kept.count); i++)
        append_process(array, profile, kept.items[i]);
    array_free(&kept);
    free(keeps);
}

static void put_warnings(json_t *root, const struct report *report)
{
    json_t *array = put_array(root, "warnings");
    const struct warning *warning;
    for (size_t next = 0;
         (warning = findings_next_warning(report->findings, 1U << report->query->type, &next));)
        append_warning(array, warning);
}

static json_t *append_job(json_t *array, const struct profile *profile, const struct job *job)
{
    json_t *object = append_object(array);
    put_number(object, "pid", profile->processes.items[job->process].pid);
    put_string(object, "command", profile->processes.items[job->process].command);
    put_number(object, "start_us", job->start_us - profile->start_us);
    put_number(object, "end_us", job->end_us - profile->start_us);
    return object;
}

static void put_jobs(json_t *root, const struct report *report)
{
    const struct jobs *jobs = &report->findings->jobs;
    put_number(root, "command_count", (int64_t)jobs->command_count);
    put_number(root, "cores", jobs->cores);
    json_t *array = put_array(root, "jobs");
    for (size_t i = 0; i < report_limited(report, jobs->list.count); i++)
        put_number(append_job(array, report->profile, &jobs->list.items[i]), "cpu_us",
                   jobs->list.items[i].cpu_us);
    array = put_array(root, "alone");
    for (size_t i = 0; i < report_limited(report, jobs->alone.count); i++)
        append_job(array, report->profile, &jobs->alone.items[i]);
    array = put_array(root, "programs");
    for (size_t i = 0; i < report_limited(report, jobs->programs.count); i++) {
        json_t *object = append_object(array);
        put_string(object, "name", jobs->programs.items[i].name);
        put_number(object, "cpu_us", jobs->programs.items[i].cpu_us);
        put_number(object, "process_count", (int64_t)jobs->programs.items[i].process_count);
    }
}

static void put_nulls(json_t *object, const char *const *keys)
{
    for (; *keys; keys++) {
        if (json_object_get(object, *keys))
            put(object, *keys, json_null());
    }
}

/* Takes back what other tools' files do not say. */
static void revise_for_imports(json_t *root, const struct report *report)
{
    static const char *const of_sampling[] = {"samples", "error", "self_error", NULL};
    static const char *const of_recordings[] = {
        "cpu_samples", "complete_cpu_samples", "idle_thread_count", "command_count", "cores", NULL};
    const struct profile *profile = report->profile;
    enum type_id type = report->query->type;
    put_nulls(root, of_recordings);
    put_string(root, "imported_from", profile->imports.format);
    put_string(root, "event",
               type >= TYPE_EVENTS ? profile->imports.event_names[type - TYPE_EVENTS] : NULL);
    if (!imported_knows_elapsed(profile))
        put(root, "elapsed_us", json_null());
    if (!imported_holds(profile, TYPE_CPU))
        put(root, "cpu_us", json_null());
    if (!report->findings->thread_count)
        put(root, "thread_count", json_null());
    if (imported_counts_samples(profile, type))
        return;
    put_nulls(root, of_sampling);
    for (void *member = json_object_iter(root); member;
         member = json_object_iter_next(root, member)) {
        json_t *rows = json_object_iter_value(member);
        for (size_t i = 0; i < json_array_size(rows); i++)
            put_nulls(json_array_get(rows, i), of_sampling);
    }
}

bool json_write(FILE *out, const struct report *report, struct error *error)
{
    const struct findings *findings = report->findings;
    enum type_id type = report->query->type;
    const struct cost *total = &findings->types[type].total;
    json_t *root = json_document_new();
    put_string(root, "type", type_table[type].name);
    put_string(root, "unit", units_name(type_table[type].unit));
    put_number(root, "total", total->weight);
    put_error(root, "error",
              findings_error(findings, type, total->weight, findings->selection->total_error));
    put_number(root, "samples", total->samples);
    put_string(root, "title", report->profile->title);
    put_string(root, "command", findings->command);
    put_string(root, "ending", findings->ending);
    put_number(root, "elapsed_us", findings->elapsed_us);
    put_number(root, "cpu_us", findings->cpu_us);
    put_number(root, "cpu_samples", findings->stack_samples);
    put_number(root, "complete_cpu_samples", findings->complete_samples);
    put_number(root, "process_count", (int64_t)findings->process_count);
    put_number(root, "thread_count", (int64_t)findings->thread_count);
    put_number(root, "idle_thread_count", (int64_t)findings->idle_thread_count);
    put_warnings(root, report);
    coverage_json_put(root, report, type, 1U << type);
    put_sites(root, report, &findings->types[type].sites);
    if (!put_functions(root, report, error)) {
        json_decref(root);
        return false;
    }
    put_spans(root, report);
    put_processes(root, report);
    put_jobs(root, report);
    if (report->profile->imports.count)
        revise_for_imports(root, report);
    json_document_finish(root, out);
    return true;
}
