#include "recording/decoder.h"

#include <lz4.h>

#include "base/memory.h"
#include "recording/family.h"
#include "recording/own_records.h"
#include "recording/stream.h"

/* Leaves room for the record that passes it, so that no sum of weights can overflow. */
static const double max_amount_total = 0x1p61;

/* lz4 can expand a chunk 255 times over, so what is kept of it is rationed by its stored size.
 * A real entry differs from the one before, and so takes several bytes. */
enum { FREE_ENTRIES = 1 << 18, ENTRIES_PER_BYTE = 1 };

struct decoder {
    struct profile *profile;
    ARRAY(struct stream *) streams;
    struct map streams_by_id;
    struct map streams_by_pid; /* The latest. */
    struct launch launch;
    struct family family;
    size_t first_process;
    int64_t entries_left;
    int64_t time_shift_us;
    bool is_placed;
    char *expanded;
};

struct decoder *decoder_new(struct profile *profile)
{
    struct decoder *decoder = memory_zeroed(1, sizeof *decoder);
    decoder->profile = profile;
    decoder->first_process = profile->processes.count;
    decoder->entries_left = FREE_ENTRIES;
    decoder->is_placed = !profile->has_times;
    decoder->expanded = memory_resize(NULL, WIRE_CHUNK_MAX_BYTES, 1);
    profile->recording_count++;
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    for (size_t i = 0; i < decoder->streams.count; i++) {
        stream_forget(decoder->streams.items[i]);
        free(decoder->streams.items[i]);
    }
    array_free(&decoder->streams);
    map_free(&decoder->streams_by_id);
    map_free(&decoder->streams_by_pid);
    family_free(&decoder->family);
    free(decoder->expanded);
    free(decoder);
}

static struct stream *latest_stream_of(const struct decoder *decoder, uint32_t pid)
{
    uint32_t index = map_get(&decoder->streams_by_pid, pid, 0);
    return index == MAP_ABSENT ? NULL : decoder->streams.items[index];
}

struct process_record {
    int64_t now_us;
    int64_t start_us;
    int64_t start_unix_us;
    uint32_t pid;
    uint32_t parent_pid;
    bool is_forked;
};

/* The stream that this one took over from by exec, or NULL. Pids are reused, and an exec by raw
 * system call leaves no end record. */
static struct stream *predecessor(const struct decoder *decoder,
                                  const struct process_record *record)
{
    struct stream *previous = latest_stream_of(decoder, record->pid);
    if (!previous || record->is_forked)
        return NULL;
    const struct process *process = &decoder->profile->processes.items[previous->process];
    bool may_have_execed =
        process->ending != PROCESS_EXITED && process->parent_pid == record->parent_pid;
    return process->ending == PROCESS_EXECED || may_have_execed ? previous : NULL;
}

static void take_over(struct stream *stream, struct stream *previous, int64_t time_us)
{
    struct profile *profile = stream->profile;
    stream_settle(previous);
    if (previous->is_ended)
        stream_forget(previous);
    previous->is_ended = false;
    stream->process = previous->process;
    stream->unknown_thread = previous->unknown_thread;
    stream->main_thread = previous->main_thread;
    stream->cpu.clock_us = previous->cpu.clock_us;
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
    process->parent = parent ? parent->process : 0;
    struct thread *thread = &profile->threads.items[stream->unknown_thread];
    thread->start_us = thread->end_us = record->now_us;
}

static void open_stream(struct decoder *decoder, uint32_t index,
                        const struct process_record *record)
{
    struct stream *stream = decoder->streams.items[index];
    struct stream *previous = predecessor(decoder, record);
    if (previous)
        take_over(stream, previous, record->now_us);
    else
        add_process(stream, record, latest_stream_of(decoder, record->parent_pid));
    *map_at(&decoder->streams_by_pid, record->pid, 0) = index;
    bool is_seen_from_start = stream->next_sequence == 1 && record->now_us == record->start_us;
    stream->cpu.has_clock = is_seen_from_start;
    stream->cpu.since_us = stream->status_us = record->now_us;
    array_push(&decoder->family.events,
               (struct family_event){record->is_forked ? FAMILY_FORKED : FAMILY_STARTED,
                                     record->pid, stream->process, .time_us = record->now_us,
                                     .is_late = !is_seen_from_start});
}

static void read_process(struct decoder *decoder, uint32_t index, struct cursor *in)
{
    struct profile *profile = decoder->profile;
    struct stream *stream = decoder->streams.items[index];
    struct process_record record = {.now_us = cursor_time(in)};
    record.start_us = cursor_time(in);
    record.start_unix_us = cursor_amount(in);
    record.pid = cursor_u32(in);
    record.parent_pid = cursor_u32(in);
    record.is_forked = cursor_number(in) == WIRE_ORIGIN_FORK;
    cursor_number(in); /* The parent's stream. */
    cursor_number(in); /* The uid. */
    uint32_t cores = cursor_u32(in);
    const char *name = stream_read_name(profile, in);
    struct bytes arguments = cursor_string(in);
    if (in->failed)
        return;

    if (stream->process)
        profile->timeline.heaps.items[stream->heap].replaced_us = record.now_us;
    else
        open_stream(decoder, index, &record);
    stream->heap = (uint32_t)profile->timeline.heaps.count;
    array_push(&profile->timeline.heaps, (struct heap){.start_us = record.now_us,
                                                       .replaced_us = INT64_MAX,
                                                       .process = stream->process});
    stream->statuses_since_checkpoint = 0;
    stream->is_heap_changed = false;
    scan_clear(&stream->open_scan);
    stream_cover(stream, record.now_us);
    if (!profile->start_unix_us)
        profile->start_unix_us = record.start_unix_us - (record.start_us - profile->start_us);
    struct process *process = &profile->processes.items[stream->process];
    process->program_start_us = record.start_us;
    process->name = name;
    process->command = profile_command(profile, arguments.start, arguments.length);
    process->cores = cores;
}

static void read_shim_record(struct decoder *decoder, uint32_t index, uint64_t kind,
                             struct cursor *in)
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
        [WIRE_NOTE] = stream_read_note,
        [WIRE_END] = stream_read_end,
        [WIRE_MEMORY] = stream_read_memory,
        [WIRE_LOST] = stream_read_lost,
        [WIRE_HELD] = stream_read_held,
        [WIRE_SCAN] = stream_read_scan,
    };
    struct stream *stream = decoder->streams.items[index];
    struct process *process = &decoder->profile->processes.items[stream->process];
    if (stream->is_ended && process->ending != PROCESS_EXITED) {
        stream->is_ended = false;
        process->ending = PROCESS_UNFINISHED;
    }
    if (kind == WIRE_PROCESS)
        read_process(decoder, index, in);
    else if (!stream->process)
        cursor_fail(in);
    else if (kind == WIRE_PROGRAM)
        family_read_program(&decoder->family, decoder->profile, stream->process, in);
    else if (kind == WIRE_REAPED)
        family_read_reaped(&decoder->family, stream->process, in);
    else if (kind < LENGTH_OF(readers) && readers[kind])
        readers[kind](stream, in);

    if (kind == WIRE_END && in->next < in->end && process->ending == PROCESS_EXITED)
        array_push(&decoder->family.events,
                   (struct family_event){FAMILY_EXITED, process->pid, stream->process,
                                         .time_us = process->end_us, .cpu_us = cursor_amount(in)});
}

static void read_ending(struct decoder *decoder, struct cursor *in)
{
    struct own_ending_record record = own_read_ending(in);
    struct stream *stream = in->failed ? NULL : latest_stream_of(decoder, record.pid);
    if (!stream || stream->is_ended)
        return;
    stream_cover(stream, record.time_us);
    struct process *process = &decoder->profile->processes.items[stream->process];
    process->ending = record.ending;
    process->status = record.status;
}

static void read_own_record(struct decoder *decoder, uint64_t kind, struct cursor *in,
                            uint32_t *module)
{
    if (kind == OWN_LAUNCH)
        own_read_launch(decoder->profile, in, &decoder->launch);
    else if (kind == OWN_LAUNCH_END)
        own_read_launch_end(decoder->profile, in, &decoder->launch);
    else if (kind == OWN_ENDING)
        read_ending(decoder, in);
    else if (kind == OWN_OBSTACLE)
        family_read_obstacle(&decoder->family, decoder->profile, in);
    else if (kind == OWN_NOTE)
        own_read_note(decoder->profile, in);
    else if (kind == OWN_SYMBOL_MODULE)
        *module = own_read_symbol_module(decoder->profile, in);
    else if (kind == OWN_SYMBOL)
        own_read_symbol(decoder->profile, in, *module);
}

static bool check_limits(const struct decoder *decoder, struct error *error)
{
    const struct profile *profile = decoder->profile;
    if (profile->amount_total > max_amount_total) {
        error_set(error, "it holds amounts too large to be real");
        return error_advise(error, "The file is damaged: record again.");
    }
    if (decoder->entries_left < 0) {
        error_set(error, "it expands to more than a real recording of its size could hold");
        return error_advise(error, "The file is damaged: record again.");
    }
    if (decoder->streams.count <= DECODER_MAX_STREAMS &&
        profile->processes.count - decoder->first_process <= DECODER_MAX_STREAMS &&
        profile->threads.count <= DECODER_MAX_THREADS)
        return true;
    error_set(error, "it holds more than %d processes or %d threads", DECODER_MAX_STREAMS,
              DECODER_MAX_THREADS);
    return error_advise(error, "Record a smaller part of the job.");
}

/* A recording starts with a record whose first field is a time. */
static void place_after_earlier_recordings(struct decoder *decoder, struct cursor *in,
                                           struct cursor *fields)
{
    struct cursor peek = *fields;
    decoder->time_shift_us = decoder->profile->end_us - cursor_time(&peek);
    decoder->is_placed = true;
    in->base_us += decoder->time_shift_us;
    fields->base_us = in->base_us;
}

/* The lists that one record can add to, and that are not merged as they grow. */
static int64_t count_entries(const struct decoder *decoder, const struct stream *stream)
{
    const struct profile *profile = decoder->profile;
    return (int64_t)(decoder->family.events.count + profile->timeline.heaps.count +
                     profile->threads.count + profile->code.stacks.count +
                     profile->code.frames.count + stream->open_scan.lost.count +
                     stream->open_scan.held.count);
}

static bool read_records(struct decoder *decoder, uint32_t index, struct cursor *in,
                         struct error *error)
{
    uint32_t symbol_module = 0;
    in->base_us = (int64_t)cursor_at_most(in, MAX_TIME_US) + decoder->time_shift_us;
    decoder->profile->losses.bad_records += in->failed;
    while (in->next < in->end) {
        uint64_t kind = cursor_number(in);
        struct cursor fields = cursor_part(in, WIRE_CHUNK_MAX_BYTES);
        if (!decoder->is_placed && (kind == WIRE_PROCESS || kind == OWN_LAUNCH))
            place_after_earlier_recordings(decoder, in, &fields);
        int64_t entries_before = count_entries(decoder, decoder->streams.items[index]);
        if (kind < WIRE_FIRST_COLLECTOR_KIND)
            read_shim_record(decoder, index, kind, &fields);
        else
            read_own_record(decoder, kind, &fields, &symbol_module);
        decoder->profile->losses.bad_records += fields.failed;
        int64_t added = count_entries(decoder, decoder->streams.items[index]) - entries_before;
        decoder->entries_left -= added > 0 ? added : 0;
        if (!check_limits(decoder, error))
            return false;
    }
    return true;
}

static struct cursor expand(struct decoder *decoder, const struct chunk *chunk)
{
    const struct wire_chunk_header *header = &chunk->header;
    const char *stored = (const char *)chunk->bytes + sizeof *header;
    if (!(header->flags & WIRE_CHUNK_COMPRESSED))
        return cursor_over(stored, header->stored_bytes);
    int size_bytes = LZ4_decompress_safe(stored, decoder->expanded, (int)header->stored_bytes,
                                         (int)header->expanded_bytes);
    return cursor_over(decoder->expanded, size_bytes < 0 ? 0 : (size_t)size_bytes);
}

static uint32_t stream_for(struct decoder *decoder, const struct wire_chunk_header *header)
{
    uint32_t *index = map_at(&decoder->streams_by_id, header->stream_id, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)decoder->streams.count;
        struct stream *stream = memory_zeroed(1, sizeof *stream);
        stream->profile = decoder->profile;
        /* A reader that joins at a checkpoint has missed nothing that was meant for it. */
        if (header->flags & WIRE_CHUNK_CHECKPOINT)
            stream->next_sequence = header->sequence;
        array_push(&decoder->streams, stream);
    }
    return *index;
}

bool decoder_add(struct decoder *decoder, const struct chunk *chunk, struct error *error)
{
    struct profile *profile = decoder->profile;
    if (!check_limits(decoder, error))
        return false;
    uint32_t index = stream_for(decoder, &chunk->header);
    struct stream *stream = decoder->streams.items[index];
    if (chunk->header.sequence < stream->next_sequence)
        return true;
    profile->losses.missed_chunks += chunk->header.sequence - stream->next_sequence;
    stream->next_sequence = chunk->header.sequence + 1;

    decoder->entries_left += (int64_t)chunk->size_bytes * ENTRIES_PER_BYTE;
    struct cursor in = expand(decoder, chunk);
    if (!read_records(decoder, index, &in, error))
        return false;
    if (stream->is_ended && profile->processes.items[stream->process].ending == PROCESS_EXITED) {
        stream_settle(stream);
        stream_forget(stream);
    }
    return true;
}

/* The collector saw how its command ended, even if the shim could not say. */
static void apply_launch(struct decoder *decoder)
{
    struct profile *profile = decoder->profile;
    const struct launch *launch = &decoder->launch;
    profile->launch = profile->recording_count == 1 ? *launch : (struct launch){0};
    if (launch->ending != PROCESS_UNFINISHED)
        array_push(&decoder->family.events,
                   (struct family_event){FAMILY_REAPED, launch->pid, .time_us = launch->end_us,
                                         .cpu_us = launch->cpu_us, .ending = launch->ending,
                                         .status = launch->status});
}

bool decoder_finish(struct decoder *decoder, struct error *error)
{
    for (size_t i = 0; i < decoder->streams.count; i++) {
        if (decoder->streams.items[i]->process)
            stream_settle(decoder->streams.items[i]);
    }
    apply_launch(decoder);
    family_settle(&decoder->family, decoder->profile, decoder->first_process);
    return check_limits(decoder, error);
}
