#include "formats/json.h"

#include <jansson.h>
#include <math.h>

#include "analysis/fold.h"
#include "base/memory.h"

enum { SCHEMA = 1, INDENT = 2 };

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, memory_checked(value));
}

static void put_number(json_t *object, const char *key, int64_t value)
{
    put(object, key, json_integer(value));
}

/* What is unknown is null, and not an empty string or a line 0. */
static void put_string(json_t *object, const char *key, const char *value)
{
    put(object, key, value && *value ? json_string(value) : json_null());
}

static void put_place(json_t *object, const char *file, uint32_t line)
{
    put_string(object, "file", file);
    put(object, "line", line ? json_integer(line) : json_null());
}

/* Rounded up, so that only an exact figure has none. */
static void put_error(json_t *object, const char *key, double error)
{
    const double largest = 0x1p62;
    put_number(object, key, (int64_t)fmin(ceil(error), largest));
}

static json_t *put_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    put(object, key, array);
    return array;
}

static json_t *append_object(json_t *array)
{
    json_t *object = memory_checked(json_object());
    json_array_append_new(array, object);
    return object;
}

static size_t limited(const struct report *report, size_t count)
{
    return report->limit && report->limit < count ? report->limit : count;
}

static void put_functions(json_t *root, const struct report *report)
{
    struct fold *fold = fold_new(report->profile, report->query);
    uint32_t *ranked = fold_rank_functions(fold);
    put_number(root, "function_count", (int64_t)fold->functions.count - 1);
    json_t *array = put_array(root, "functions");
    for (size_t i = 0; i < limited(report, fold->functions.count - 1); i++) {
        const struct fold_function *row = &fold->functions.items[ranked[i]];
        json_t *object = append_object(array);
        put_string(object, "name", row->function.name);
        put_number(object, "self", row->self.weight);
        put_number(object, "total", row->total.weight);
        put_place(object, row->function.file, row->function.line);
        put_string(object, "module",
                   report->profile->code.modules.items[row->function.module].path);
        put_number(object, "samples", row->total.samples);
        put_error(object, "error", selection_error(fold->type, &row->total, &fold->total));
        put_error(object, "self_error", selection_error(fold->type, &row->self, &fold->total));
    }
    free(ranked);
    fold_free(fold);
}

static void put_sites(json_t *root, const struct report *report, const struct sites *sites)
{
    const struct function *functions = report->profile->code.functions.items;
    json_t *array = put_array(root, "sites");
    for (size_t i = 0; i < limited(report, sites->top.count); i++) {
        const struct site *site = &sites->top.items[i];
        json_t *object = append_object(array);
        put_string(object, "name", functions[site->function].name);
        put_place(object, site->file, site->line);
        put_number(object, "value", site->cost.weight);
        put_error(object, "error", site->error);
        put_string(object, "via", functions[site->via].name);
        put_string(object, "caller", functions[site->caller].name);
        put_string(object, "on", site->on);
    }
}

static void append_process(json_t *array, const struct profile *profile,
                           const struct process *process)
{
    static const char *const endings[] = {[PROCESS_UNFINISHED] = "unfinished",
                                          [PROCESS_EXITED] = "exited",
                                          [PROCESS_KILLED] = "killed",
                                          [PROCESS_EXECED] = "execed",
                                          [PROCESS_LEFT] = "stopped",
                                          [PROCESS_DETACHED] = "detached",
                                          [PROCESS_OUT_OF_MEMORY] = "oom-killed",
                                          [PROCESS_DIED] = "died"};
    bool has_status = process->ending == PROCESS_EXITED || process->ending == PROCESS_KILLED;
    json_t *object = append_object(array);
    put_number(object, "pid", process->pid);
    put_number(object, "parent_pid", process->parent_pid);
    put_string(object, "name", process->name);
    put_string(object, "command", process->command);
    put_number(object, "start_us", process->start_us - profile->start_us);
    put_number(object, "end_us", process->end_us - profile->start_us);
    put_number(object, "cpu_us", process->cpu_us);
    put_number(object, "profiler_cpu_us", process->helper_cpu_us);
    put_number(object, "peak_resident_bytes", process->peak_resident_bytes);
    put_string(object, "ending", endings[process->ending]);
    put(object, "status", has_status ? json_integer(process->status) : json_null());
}

static void put_processes(json_t *root, const struct report *report)
{
    const struct profile *profile = report->profile;
    bool *keeps_thread = selection_threads(profile, report->query);
    bool *keeps = memory_zeroed(profile->processes.count, sizeof *keeps);
    for (size_t i = 1; i < profile->threads.count; i++)
        keeps[profile->threads.items[i].process] |= keeps_thread[i];
    json_t *array = put_array(root, "processes");
    for (size_t i = 1; i < profile->processes.count; i++) {
        if (keeps[i] && json_array_size(array) < limited(report, profile->processes.count))
            append_process(array, profile, &profile->processes.items[i]);
    }
    free(keeps);
    free(keeps_thread);
}

static void append_warning(json_t *array, const struct warning *warning)
{
    json_t *object = append_object(array);
    put_string(object, "code", warning->code);
    put_string(object, "cause", warning->cause);
    put_string(object, "next_step", warning->next_step);
}

static void put_warnings(json_t *root, const struct report *report)
{
    json_t *array = put_array(root, "warnings");
    const struct warning *warning;
    for (size_t next = 0;
         (warning = findings_next_warning(report->findings, 1U << report->query->type, &next));)
        append_warning(array, warning);
}

bool json_write(FILE *out, const struct report *report, struct error *error)
{
    (void)error;
    const struct findings *findings = report->findings;
    enum type_id type = report->query->type;
    const struct cost *total = &findings->types[type].total;
    json_t *root = memory_checked(json_object());
    put_number(root, "schema", SCHEMA);
    put_string(root, "type", type_table[type].name);
    put_string(root, "unit", units_name(type_table[type].unit));
    put_number(root, "total", total->weight);
    put_error(root, "error", selection_error(type, total, total));
    put_number(root, "samples", total->samples);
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
    put_sites(root, report, &findings->types[type].sites);
    put_functions(root, report);
    put_processes(root, report);
    json_dumpf(root, out, JSON_INDENT(INDENT));
    fputc('\n', out);
    json_decref(root);
    return true;
}
