#include "recording/streams.h"

#include "base/memory.h"
#include "profile/tools.h"
#include "recording/common_fields.h"
#include "recording/own_records.h"

static struct stream *latest_stream_of(const struct streams *streams, uint32_t pid,
                                       uint32_t pid_namespace)
{
    uint32_t index = map_get(&streams->by_pid, pid, pid_namespace);
    return index == MAP_ABSENT ? NULL : streams->list.items[index];
}

struct process_record {
    int64_t now_us;
    int64_t start_us;
    int64_t start_unix_us;
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t pid_namespace;
    uint64_t parent_stream_id;
    bool is_forked;
};

/* The first process of a pid namespace knows its parent only by its stream. */
static const struct stream *parent_of(const struct streams *streams,
                                      const struct process_record *record)
{
    if (record->parent_pid || !record->parent_stream_id)
        return latest_stream_of(streams, record->parent_pid, record->pid_namespace);
    uint32_t index = map_get(&streams->by_id, record->parent_stream_id, 0);
    return index == MAP_ABSENT ? NULL : streams->list.items[index];
}

/* The stream that this one took over from by exec, or NULL. Pids are reused, and an exec by raw
 * system call leaves no end record. A container that is started again may well get the same
 * namespace and pids. */
static struct stream *predecessor(const struct streams *streams,
                                  const struct process_record *record)
{
    struct stream *previous = latest_stream_of(streams, record->pid, record->pid_namespace);
    if (!previous || record->is_forked)
        return NULL;
    const struct process *process = &streams->profile->processes.items[previous->process];
    const struct stream *parent = parent_of(streams, record);
    bool may_have_execed = process->ending != PROCESS_EXITED && record->parent_pid &&
                           process->parent_pid == record->parent_pid &&
                           (!parent || !process->parent || process->parent == parent->process);
    return process->ending == PROCESS_EXECED || may_have_execed ? previous : NULL;
}

static void take_over(struct stream *stream, struct stream *previous, int64_t time_us)
{
    struct profile *profile = stream->profile;
    stream_settle(previous);
    if (previous->is_ended)
        stream_forget(previous);
    previous->is_ended = false;
    previous->continuity.is_replaced = true;
    previous->continuity.replaced_us = time_us;
    stream->process = previous->process;
    stream->unknown_thread = previous->unknown_thread;
    stream->main_thread = previous->main_thread;
    /* The new shim takes only its own helper's time off the process's clock. */
    stream->cpu.clock_us = previous->cpu.clock_us + previous->cpu.helper_clock_us;
    profile->timeline.heaps.items[previous->heap].replaced_us = time_us;
    struct process *process = &profile->processes.items[stream->process];
    process->ending = PROCESS_UNFINISHED;
    process->scan_outcome = WIRE_SCAN_DONE;
    scan_clear(&process->scan);
}

static void add_process(struct stream *stream, const struct process_record *record,
                        const struct stream *parent)
{
    struct profile *profile = stream->profile;
    stream->process = profile_add_process(profile, record->pid);
    stream->unknown_thread = profile_add_thread(profile, stream->process, 0);
    struct process *process = &profile->processes.items[stream->process];
    process->start_us = process->end_us = record->now_us;
    process->parent_pid = record->parent_pid;
    process->pid_namespace = record->pid_namespace;
    process->parent = parent ? parent->process : 0;
    struct thread *thread = &profile->threads.items[stream->unknown_thread];
    thread->start_us = thread->end_us = record->now_us;
}

static void open_stream(struct streams *streams, uint32_t index,
                        const struct process_record *record)
{
    struct stream *stream = streams->list.items[index];
    struct stream *previous = predecessor(streams, record);
    if (previous)
        take_over(stream, previous, record->now_us);
    else
        add_process(stream, record, parent_of(streams, record));
    *map_at(&streams->by_pid, record->pid, record->pid_namespace) = index;
    bool is_seen_from_start = stream->next_sequence == 1 && record->now_us == record->start_us;
    stream->continuity.start_us = record->start_us;
    stream->continuity.joined_us = record->now_us;
    stream->is_forked = record->is_forked;
    streams->profile->processes.items[stream->process].is_seen_from_fork =
        record->is_forked && is_seen_from_start;
    stream->cpu.has_clock = is_seen_from_start;
    stream->cpu.since_us = stream->status_us = record->now_us;
    array_push(&streams->family.events,
               (struct family_event){record->is_forked ? FAMILY_FORKED : FAMILY_STARTED,
                                     record->pid, stream->process, .time_us = record->now_us,
                                     .is_late = !is_seen_from_start});
}

static void read_process(struct streams *streams, uint32_t index, struct cursor *in)
{
    struct profile *profile = streams->profile;
    struct stream *stream = streams->list.items[index];
    struct process_record record = {.now_us = cursor_time(in)};
    record.start_us = cursor_time(in);
    record.start_unix_us = cursor_amount(in);
    record.pid = cursor_u32(in);
    record.parent_pid = cursor_u32(in);
    record.is_forked = cursor_number(in) == WIRE_ORIGIN_FORK;
    record.parent_stream_id = cursor_number(in);
    uint32_t uid = cursor_u32(in);
    uint32_t cores = cursor_u32(in);
    const char *name = field_read_name(profile, in);
    struct bytes arguments = cursor_string(in);
    record.pid_namespace = cursor_has_more(in) ? cursor_u32(in) : 0;
    const char *program = cursor_has_more(in) ? field_read_name(profile, in) : "";
    enum wire_runtime runtime = field_read_runtime(in);
    if (in->failed)
        return;

    if (!streams->by_pid.count)
        streams->first_pid_namespace = record.pid_namespace;
    if (!record.pid_namespace)
        record.pid_namespace = streams->first_pid_namespace;
    bool is_new_program = !stream->process;
    if (is_new_program)
        open_stream(streams, index, &record);
    else
        profile->timeline.heaps.items[stream->heap].replaced_us = record.now_us;
    stream->heap = (uint32_t)profile->timeline.heaps.count;
    array_push(&profile->timeline.heaps, (struct heap){.start_us = record.now_us,
                                                       .replaced_us = INT64_MAX,
                                                       .process = stream->process});
    stream->statuses_since_checkpoint = 0;
    stream->is_heap_changed = false;
    scan_clear(&stream->open_scan);
    stream_cover(stream, record.now_us);
    profile_date(profile, record.start_us, record.start_unix_us);
    struct process *process = &profile->processes.items[stream->process];
    process->program_start_us = record.start_us;
    process->program_start_unix_us = record.start_unix_us;
    process->name = name;
    process->command = profile_command(profile, arguments.start, arguments.length);
    process->cores = cores;
    process->uid = uid;
    if (is_new_program) {
        process->title = NULL;
        process->program = program;
        process->kind = tools_classify(program, arguments.start, arguments.length);
        process->runtime = runtime;
    }
}

static void read_title(struct stream *stream, struct cursor *in)
{
    struct bytes title = cursor_string(in);
    if (!in->failed && title.length)
        stream->profile->processes.items[stream->process].title =
            profile_process_title(stream->profile, title.start, title.length);
}

void streams_read_record(struct streams *streams, uint32_t index, uint64_t kind, struct cursor *in)
{
    static void (*const readers[])(struct stream *, struct cursor *) = {
        [WIRE_SETTINGS] = stream_read_settings,
        [WIRE_MODULE] = stream_read_module,
        [WIRE_FRAME] = stream_read_frame,
        [WIRE_THREAD] = stream_read_thread,
        [WIRE_THREAD_END] = stream_read_thread_end,
        [WIRE_CPU] = stream_read_cpu,
        [WIRE_WALL] = stream_read_wall,
        [WIRE_HEAP] = stream_read_heap,
        [WIRE_PEAK] = stream_read_peak,
        [WIRE_STATUS] = stream_read_status,
        [WIRE_DROPS] = stream_read_drops,
        [WIRE_END] = stream_read_end,
        [WIRE_MEMORY] = stream_read_memory,
        [WIRE_LOST] = stream_read_lost,
        [WIRE_HELD] = stream_read_held,
        [WIRE_SCAN] = stream_read_scan,
        [WIRE_CPU_RUN] = stream_read_cpu_run,
        [WIRE_CPU_SAMPLES] = stream_read_cpu_samples,
        [WIRE_CPU_REST] = stream_read_cpu_rest,
        [WIRE_LABEL] = stream_read_label,
        [WIRE_LABEL_TIME] = stream_read_label_time,
        [WIRE_TRACE] = stream_read_trace,
        [WIRE_TAGS] = stream_read_tags,
        [WIRE_TITLE] = read_title,
        [WIRE_SCRIPT_FUNCTION] = stream_read_script_function,
        [WIRE_SCRIPT_FRAME] = stream_read_script_frame,
    };
    struct stream *stream = streams->list.items[index];
    struct process *process = &streams->profile->processes.items[stream->process];
    if (stream->is_ended && process->ending != PROCESS_EXITED) {
        stream->is_ended = false;
        process->ending = PROCESS_UNFINISHED;
    }
    /* A stream whose first chunk did not fit in the file is only a note of why, and an end. */
    if (kind == WIRE_END && !stream->process)
        return;
    if (kind == WIRE_NOTE)
        process->notes |= own_read_note(streams->profile, in);
    else if (kind == WIRE_PROCESS)
        read_process(streams, index, in);
    else if (!stream->process)
        cursor_fail(in);
    else if (kind == WIRE_PROGRAM)
        family_read_program(&streams->family, streams->profile, stream->process, in);
    else if (kind == WIRE_REAPED)
        family_read_reaped(&streams->family, stream->process, in);
    else if (kind < LENGTH_OF(readers) && readers[kind])
        readers[kind](stream, in);

    if (!in->failed)
        stream_follow_continuity(stream, kind);
    if (kind == WIRE_END && cursor_has_more(in) && process->ending == PROCESS_EXITED)
        array_push(&streams->family.events,
                   (struct family_event){FAMILY_EXITED, process->pid, stream->process,
                                         .time_us = process->end_us, .cpu_us = cursor_amount(in)});
}

void streams_read_ending(struct streams *streams, struct cursor *in)
{
    struct own_ending_record record = own_read_ending(in);
    struct own_pids pids = record.pids;
    uint32_t pid_namespace = pids.pid_namespace ? pids.pid_namespace : streams->first_pid_namespace;
    struct stream *stream = in->failed ? NULL : latest_stream_of(streams, pids.pid, pid_namespace);
    if (stream && pids.outer_pid)
        array_push(&streams->outer_pids,
                   (struct outer_pids){stream->process, pids.outer_pid, pids.outer_parent_pid});
    if (!stream || stream->is_ended)
        return;
    stream_cover(stream, record.time_us);
    struct process *process = &streams->profile->processes.items[stream->process];
    process->ending = record.ending;
    process->status = record.status;
}

void streams_use_outer_pids(struct streams *streams)
{
    for (size_t i = 0; i < streams->outer_pids.count; i++) {
        const struct outer_pids *outer = &streams->outer_pids.items[i];
        struct process *process = &streams->profile->processes.items[outer->process];
        process->pid = outer->pid;
        process->parent_pid = outer->parent_pid;
    }
}

uint32_t streams_find(struct streams *streams, const struct wire_chunk_header *header)
{
    uint32_t *index = map_at(&streams->by_id, header->stream_id, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)streams->list.count;
        struct stream *stream = memory_zeroed(1, sizeof *stream);
        stream->profile = streams->profile;
        stream->peers = &streams->peers;
        stream->stand_ins = &streams->stand_ins;
        /* A reader that joins at a checkpoint has missed nothing that was meant for it. */
        if (header->flags & WIRE_CHUNK_CHECKPOINT)
            stream->next_sequence = header->sequence;
        array_push(&streams->list, stream);
    }
    return *index;
}

void streams_free(struct streams *streams)
{
    for (size_t i = 0; i < streams->list.count; i++) {
        stream_forget(streams->list.items[i]);
        free(streams->list.items[i]);
    }
    array_free(&streams->list);
    array_free(&streams->outer_pids);
    map_free(&streams->by_id);
    map_free(&streams->by_pid);
    cpu_peers_free(&streams->peers);
    stand_ins_free(&streams->stand_ins);
    family_free(&streams->family);
}
