/* A trace from Chrome's Performance panel or from Node: a list of events, a few of which carry V8's
 * CPU profiles. A "Profile" event starts one on its thread, and each "ProfileChunk" with the same
 * process and id adds nodes and samples to it. Older traces have whole "CpuProfile" events. */
#include <string.h>

#include "base/order.h"
#include "import/cpuprofile.h"
#include "import/readers.h"

struct event {
    json_t *object;
    double time_us;
    size_t index;
};

struct thread_profile {
    json_t *profile; /* Owned. */
    const json_t *start;
    double start_us;
    double end_us; /* When its last part was written. */
};

struct trace {
    struct importer *importer;
    ARRAY(struct event) events; /* Only those that hold profiles. */
    ARRAY(struct thread_profile) profiles;
    struct map profile_index;
    ARRAY(const char *) names;
    struct map thread_names;
    struct map process_names;
    struct map latest_profiles; /* By thread: the last that was added. */
};

bool chrome_trace_recognise(struct text_file *head)
{
    /* The panel writes its own notes first, and they can be long. */
    return document_has_key(head, "\"traceEvents\"") || document_has_key(head, "\"dataOrigin\"") ||
           document_lists_key(head, "\"ph\"");
}

static bool is_named(const json_t *event, const char *name)
{
    return strcmp(document_string(event, "name"), name) == 0;
}

static uint32_t id_of(const json_t *event, const char *key)
{
    double id = json_number_value(json_object_get(event, key));
    return id > 0 && id < UINT32_MAX ? (uint32_t)id : 0;
}

static void keep_name(struct trace *trace, struct map *index, const json_t *event, uint32_t tid)
{
    *map_at(index, tid, id_of(event, "pid")) = (uint32_t)trace->names.count;
    array_push(&trace->names, document_string(json_object_get(event, "args"), "name"));
}

static const char *name_in(const struct trace *trace, const struct map *index, uint32_t pid,
                           uint32_t tid)
{
    uint32_t found = map_get(index, tid, pid);
    return found < trace->names.count ? trace->names.items[found] : "";
}

static int compare_events(const void *left, const void *right)
{
    const struct event *first = left;
    const struct event *second = right;
    return first->time_us != second->time_us ? COMPARE(first->time_us, second->time_us)
                                             : COMPARE(first->index, second->index);
}

/* Each thread writes to a buffer of its own, so the file is not in order of time. */
static void pick_events(struct trace *trace, const json_t *events)
{
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        if (is_named(event, "thread_name"))
            keep_name(trace, &trace->thread_names, event, id_of(event, "tid"));
        else if (is_named(event, "process_name"))
            keep_name(trace, &trace->process_names, event, 0);
        else if (is_named(event, "CpuProfile") || strcmp(document_string(event, "ph"), "P") == 0)
            array_push(&trace->events,
                       (struct event){event, json_number_value(json_object_get(event, "ts")), i});
    }
    array_sort(&trace->events, compare_events);
}

static uint32_t *profile_of(struct trace *trace, const json_t *event)
{
    const char *id = document_string(event, "id");
    uint64_t key = *id ? hash_bytes(id, strlen(id)) : id_of(event, "id");
    return map_at(&trace->profile_index, key, id_of(event, "pid"));
}

static void extend(json_t *profile, const json_t *part, const char *key)
{
    json_array_extend(json_object_get(profile, key), json_object_get(part, key));
}

static void add_chunk(struct trace *trace, const struct event *event, json_t *data)
{
    uint32_t index = *profile_of(trace, event->object);
    if (index >= trace->profiles.count) {
        importer_note(trace->importer, "profiles-left-out",
                      "has samples of a profile whose start is missing. They are left out.",
                      "Record a shorter trace, which fits in the tracer's buffer.");
        return;
    }
    json_t *profile = trace->profiles.items[index].profile;
    trace->profiles.items[index].end_us = event->time_us;
    extend(profile, json_object_get(data, "cpuProfile"), "nodes");
    extend(profile, json_object_get(data, "cpuProfile"), "samples");
    extend(profile, data, "timeDeltas");
    extend(profile, data, "lines");
    /* A chunk with no known line has no list of them. */
    json_t *lines = json_object_get(profile, "lines");
    for (size_t i = json_array_size(lines);
         i < json_array_size(json_object_get(profile, "samples")); i++)
        json_array_append_new(lines, json_null());
    if (json_object_get(data, "endTime"))
        json_object_set(profile, "endTime", json_object_get(data, "endTime"));
}

static void read_event(struct trace *trace, const struct event *event)
{
    json_t *data = json_object_get(json_object_get(event->object, "args"), "data");
    json_t *profile = NULL;
    if (is_named(event->object, "ProfileChunk")) {
        add_chunk(trace, event, data);
    } else if (is_named(event->object, "CpuProfile")) {
        profile = json_incref(json_object_get(data, "cpuProfile"));
    } else if (is_named(event->object, "Profile")) {
        const json_t *start = json_object_get(data, "startTime");
        double start_us = start ? json_number_value(start) : event->time_us;
        profile = json_pack("{s[]s[]s[]s[]sfsf}", "nodes", "samples", "timeDeltas", "lines",
                            "startTime", start_us, "endTime", start_us);
        *profile_of(trace, event->object) = (uint32_t)trace->profiles.count;
    }
    if (profile)
        array_push(&trace->profiles,
                   (struct thread_profile){profile, event->object, event->time_us, event->time_us});
}

static uint32_t thread_of(struct trace *trace, const json_t *event)
{
    struct profile *profile = trace->importer->profile;
    uint32_t pid = id_of(event, "pid");
    uint32_t tid = id_of(event, "tid");
    uint32_t thread =
        importer_thread(trace->importer, pid, tid, name_in(trace, &trace->thread_names, pid, tid));
    const char *name = name_in(trace, &trace->process_names, pid, 0);
    struct process *process = &profile->processes.items[profile->threads.items[thread].process];
    if (thread && *name)
        process->name = process->command =
            names_clean(&profile->code.names, name, strnlen(name, IMPORT_THREAD_NAME_BYTES));
    return thread;
}

/* Two profilers can sample one thread at once, and its time must count only once. */
static void add_profiles(struct trace *trace)
{
    for (uint32_t i = 0; i < trace->profiles.count && !trace->importer->failed; i++) {
        const struct thread_profile *next = &trace->profiles.items[i];
        uint32_t thread = thread_of(trace, next->start);
        uint32_t *latest = map_at(&trace->latest_profiles, thread, 0);
        if (*latest < i && next->start_us < trace->profiles.items[*latest].end_us) {
            importer_note(trace->importer, "profiles-left-out",
                          "has profiles of one thread that overlap. Only the first is read.",
                          "Run one profiler at a time.");
            continue;
        }
        *latest = i;
        cpuprofile_add(trace->importer, next->profile, thread);
    }
}

bool chrome_trace_read(struct importer *importer, struct text_file *file)
{
    document_close_list(file);
    json_t *root = document_parse(importer, file);
    struct trace trace = {.importer = importer};
    pick_events(&trace, json_is_array(root) ? root : document_array(importer, root, "traceEvents"));
    for (size_t i = 0; i < trace.events.count; i++)
        read_event(&trace, &trace.events.items[i]);
    if (!trace.profiles.count && !importer->failed) {
        importer_fail(importer, "it is a trace with no JavaScript samples");
        error_advise(importer->error,
                     "Record it in Chrome's Performance panel with JavaScript "
                     "samples on, or with the category disabled-by-default-v8.cpu_profiler.");
    }
    add_profiles(&trace);
    for (size_t i = 0; i < trace.profiles.count; i++)
        json_decref(trace.profiles.items[i].profile);
    array_free(&trace.events);
    array_free(&trace.profiles);
    array_free(&trace.names);
    map_free(&trace.profile_index);
    map_free(&trace.thread_names);
    map_free(&trace.process_names);
    map_free(&trace.latest_profiles);
    json_decref(root);
    return !importer->failed;
}
