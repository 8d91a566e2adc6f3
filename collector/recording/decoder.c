#include "recording/decoder.h"

#include "base/memory.h"
#include "recording/digest.h"
#include "recording/own_records.h"
#include "recording/own_symbols.h"
#include "recording/streams.h"

/* Leaves room for the record that passes it, so that no sum of weights can overflow. */
static const double max_amount_total = 0x1p61;

/* lz4 can expand a chunk 255 times over, so what is kept of it is rationed by its stored size.
 * A real entry differs from the one before, and so takes several bytes. */
enum { FREE_ENTRIES = 1 << 18, ENTRIES_PER_BYTE = 1 };

enum { PREFETCHED_RECORDS = 32 };

struct decoder {
    struct profile *profile;
    struct streams streams;
    struct launch launch;
    struct digest_reader digest;
    struct map senders; /* The users that are less trusted than the collector, by stream id. */

    size_t first_process;
    int64_t entries_left;
    int64_t time_shift_us;
    bool is_placed;
    char *expanded;
};

struct decoder *decoder_new(struct profile *profile)
{
    struct decoder *decoder = memory_zeroed(1, sizeof *decoder);
    decoder->profile = decoder->streams.profile = decoder->digest.profile = profile;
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
    streams_free(&decoder->streams);
    digest_reader_free(&decoder->digest);
    map_free(&decoder->senders);
    free(decoder->expanded);
    free(decoder);
}

static void read_own_record(struct decoder *decoder, uint64_t kind, struct cursor *in,
                            uint32_t *module)
{
    if (kind == OWN_LAUNCH)
        own_read_launch(decoder->profile, in, &decoder->launch);
    else if (kind == OWN_LAUNCH_END)
        own_read_launch_end(decoder->profile, in, &decoder->launch);
    else if (kind == OWN_ENDING)
        streams_read_ending(&decoder->streams, in);
    else if (kind == OWN_OBSTACLE)
        family_read_obstacle(&decoder->streams.family, decoder->profile, in);
    else if (kind == OWN_SENDER)
        own_read_sender(decoder->profile, in, &decoder->senders);
    else if (kind == OWN_TITLE)
        own_read_title(decoder->profile, in);
    else if (kind == OWN_NOTE)
        own_read_note(decoder->profile, in);
    else if (kind == OWN_SYMBOL_MODULE)
        *module = own_read_symbol_module(decoder->profile, in);
    else if (kind == OWN_SYMBOL)
        own_read_symbol(decoder->profile, in, *module, !decoder->digest.has_started);
    else
        digest_read_record(&decoder->digest, kind, in);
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
    if (decoder->streams.list.count <= DECODER_MAX_STREAMS &&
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
    return (int64_t)(decoder->streams.family.events.count + profile->timeline.heaps.count +
                     profile->holes.presences.count + profile->threads.count +
                     profile->code.stacks.count + profile->code.frames.count +
                     stream->open_scan.lost.count + stream->open_scan.held.count);
}

/* A large stream's table of stacks outgrows the caches, and a CPU record would wait for it. */
static void prefetch_stacks(const struct stream *stream, struct cursor ahead)
{
    for (int i = 0; i < PREFETCHED_RECORDS && cursor_has_more(&ahead); i++) {
        uint64_t kind = cursor_number(&ahead);
        struct cursor fields = cursor_part(&ahead, WIRE_CHUNK_MAX_BYTES);
        if (kind != WIRE_CPU)
            return;
        cursor_number(&fields); /* The thread and the time. */
        cursor_number(&fields);
        id_map_prefetch(&stream->stacks, cursor_u32(&fields));
    }
}

/* A less trusted user may not speak for the collector. */
static void read_from_sender(struct decoder *decoder, uint32_t index, uint64_t kind,
                             struct cursor *in, uint32_t sender_uid)
{
    uint32_t process = decoder->streams.list.items[index]->process;
    if (process)
        decoder->profile->processes.items[process].sender_uid = sender_uid;
    if (kind < WIRE_FIRST_COLLECTOR_KIND)
        streams_read_record(&decoder->streams, index, kind, in);
    else
        cursor_fail(in);
}

static bool read_records(struct decoder *decoder, uint32_t index, struct cursor *in,
                         uint32_t sender_uid, struct error *error)
{
    uint32_t symbol_module = 0;
    in->base_us = (int64_t)cursor_at_most(in, MAX_TIME_US) + decoder->time_shift_us;
    decoder->profile->losses.bad_records += in->failed;
    for (size_t count = 0; cursor_has_more(in); count++) {
        if (count % PREFETCHED_RECORDS == 0)
            prefetch_stacks(decoder->streams.list.items[index], *in);
        uint64_t kind = cursor_number(in);
        struct cursor fields = cursor_part(in, WIRE_CHUNK_MAX_BYTES);
        if (!decoder->is_placed &&
            (kind == WIRE_PROCESS || kind == OWN_LAUNCH || kind == DIGEST_START))
            place_after_earlier_recordings(decoder, in, &fields);
        int64_t entries_before = count_entries(decoder, decoder->streams.list.items[index]);
        if (sender_uid != MAP_ABSENT)
            read_from_sender(decoder, index, kind, &fields, sender_uid);
        else if (kind < WIRE_FIRST_COLLECTOR_KIND)
            streams_read_record(&decoder->streams, index, kind, &fields);
        else
            read_own_record(decoder, kind, &fields, &symbol_module);
        decoder->profile->losses.bad_records += fields.failed;
        int64_t added = count_entries(decoder, decoder->streams.list.items[index]) - entries_before;
        decoder->entries_left -= added > 0 ? added : 0;
        if (!check_limits(decoder, error))
            return false;
    }
    return true;
}

bool decoder_add(struct decoder *decoder, const struct chunk *chunk, struct error *error)
{
    struct profile *profile = decoder->profile;
    if (!check_limits(decoder, error))
        return false;
    uint32_t index = streams_find(&decoder->streams, &chunk->header);
    struct stream *stream = decoder->streams.list.items[index];
    if (chunk->header.sequence < stream->next_sequence)
        return true;
    if (chunk->header.sequence > stream->next_sequence)
        stream_open_hole(stream);
    profile->losses.missed_chunks += chunk->header.sequence - stream->next_sequence;
    stream->next_sequence = chunk->header.sequence + 1;

    decoder->entries_left += (int64_t)chunk->size_bytes * ENTRIES_PER_BYTE;
    struct cursor in = chunk_payload(chunk, decoder->expanded);
    uint32_t sender_uid = map_get(&decoder->senders, chunk->header.stream_id, 0);
    if (!read_records(decoder, index, &in, sender_uid, error))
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
        array_push(&decoder->streams.family.events,
                   (struct family_event){FAMILY_REAPED, launch->pid,
                                         .pid_namespace = decoder->streams.first_pid_namespace,
                                         .time_us = launch->end_us, .cpu_us = launch->cpu_us,
                                         .ending = launch->ending, .status = launch->status});
}

void decoder_catch_up(struct decoder *decoder)
{
    for (size_t i = 0; i < decoder->streams.list.count; i++)
        stream_close_cpu_windows(decoder->streams.list.items[i]);
    cpu_peers_settle(&decoder->streams.peers, decoder->profile);
    stand_ins_settle(&decoder->streams.stand_ins, decoder->profile);
}

bool decoder_finish(struct decoder *decoder, struct error *error)
{
    for (size_t i = 0; i < decoder->streams.list.count; i++) {
        if (decoder->streams.list.items[i]->process)
            stream_settle(decoder->streams.list.items[i]);
    }
    cpu_peers_settle(&decoder->streams.peers, decoder->profile);
    stand_ins_settle(&decoder->streams.stand_ins, decoder->profile);
    apply_launch(decoder);
    family_settle(&decoder->streams.family, decoder->profile, decoder->first_process);
    streams_find_holes(&decoder->streams, decoder->first_process, decoder->launch.command != NULL);
    streams_use_outer_pids(&decoder->streams);
    return check_limits(decoder, error);
}
