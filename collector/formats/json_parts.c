#include "formats/json_parts.h"

#include <math.h>

#include "base/memory.h"

enum { SCHEMA = 1, INDENT = 2 };

const char *const json_language_names[] = {
    [LANGUAGE_NATIVE] = "native", [LANGUAGE_PYTHON] = "python", [LANGUAGE_JIT] = "jit"};

json_t *json_document_new(void)
{
    json_t *root = memory_checked(json_object());
    put_number(root, "schema", SCHEMA);
    return root;
}

void json_document_finish(json_t *root, FILE *out)
{
    json_dumpf(root, out, JSON_INDENT(INDENT));
    fputc('\n', out);
    json_decref(root);
}

void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, memory_checked(value));
}

void put_number(json_t *object, const char *key, int64_t value)
{
    put(object, key, json_integer(value));
}

void put_string(json_t *object, const char *key, const char *value)
{
    put(object, key, value && *value ? json_string(value) : json_null());
}

void put_place(json_t *object, const char *file, uint32_t line)
{
    put_string(object, "file", file);
    put_if(object, "line", line, line);
}

void put_error(json_t *object, const char *key, double error)
{
    const double largest = 0x1p62;
    put_if(object, key, !isinf(error), (int64_t)fmin(ceil(error), largest));
}

json_t *put_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    put(object, key, array);
    return array;
}

json_t *put_object(json_t *object, const char *key)
{
    json_t *value = json_object();
    put(object, key, value);
    return value;
}

void put_if(json_t *object, const char *key, bool is_known, int64_t value)
{
    put(object, key, is_known ? json_integer(value) : json_null());
}

void put_clean(json_t *object, const char *key, const char *raw)
{
    char *clean = string_cleaned(raw);
    put(object, key, json_string(clean));
    free(clean);
}

json_t *append_object(json_t *array)
{
    json_t *object = memory_checked(json_object());
    json_array_append_new(array, object);
    return object;
}

json_t *append_process(json_t *array, const struct profile *profile, const struct process *process)
{
    static const char *const endings[] = {[PROCESS_UNFINISHED] = "unfinished",
                                          [PROCESS_EXITED] = "exited",
                                          [PROCESS_KILLED] = "killed",
                                          [PROCESS_EXECED] = "execed",
                                          [PROCESS_LEFT] = "stopped",
                                          [PROCESS_DETACHED] = "detached",
                                          [PROCESS_OUT_OF_MEMORY] = "oom-killed",
                                          [PROCESS_DIED] = "died",
                                          [PROCESS_IMPORTED] = NULL};
    bool has_status = process->ending == PROCESS_EXITED || process->ending == PROCESS_KILLED;
    json_t *object = append_object(array);
    put_number(object, "pid", process->pid);
    put_number(object, "parent_pid", process->parent_pid);
    put_if(object, "pid_namespace", process->pid_namespace, process->pid_namespace);
    put_string(object, "name", process->name);
    put_string(object, "command", process->command);
    put_string(object, "title", process->title ? process->title : "");
    put_number(object, "start_us", process->start_us - profile->start_us);
    put_number(object, "end_us", process->end_us - profile->start_us);
    put_number(object, "cpu_us", process->cpu_us);
    put_number(object, "profiler_cpu_us", process->helper_cpu_us);
    put_number(object, "peak_resident_bytes", process->peak_resident_bytes);
    put_string(object, "unprofiled", coverage_obstacle_name(process->obstacle));
    put_number(object, "missing_cpu_us", process->missing_cpu_us);
    put_string(object, "ending", endings[process->ending]);
    put_if(object, "status", has_status, process->status);
    static const char *const only_recorded[] = {
        "parent_pid",          "start_us",      "end_us", "cpu_us", "profiler_cpu_us",
        "peak_resident_bytes", "missing_cpu_us"};
    for (size_t i = 0; process->ending == PROCESS_IMPORTED && i < LENGTH_OF(only_recorded); i++)
        put(object, only_recorded[i], json_null());
    if (process->ending == PROCESS_IMPORTED && !process->pid)
        put(object, "pid", json_null());
    return object;
}

void append_warning(json_t *array, const struct warning *warning)
{
    json_t *object = append_object(array);
    put_string(object, "code", warning->code);
    put_string(object, "cause", warning->cause);
    put_string(object, "next_step", warning->next_step);
}

void put_site(json_t *object, const struct code *code, const struct site *site)
{
    const struct function *functions = code->functions.items;
    put_string(object, "name", functions[site->function].name);
    put_place(object, site->file, site->line);
    put_string(object, "unnamed", functions[site->unnamed].name);
    put_string(object, "via", functions[site->via].name);
    put_string(object, "caller", functions[site->caller].name);
}
