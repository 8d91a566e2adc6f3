/* Finds where streams lack data, by their sequence numbers, end records and processes' endings. */
#include "base/memory.h"
#include "base/numbers.h"
#include "recording/streams.h"

void stream_open_hole(struct stream *stream)
{
    if (!stream->process || stream->continuity.is_in_hole)
        return;
    stream->continuity.is_in_hole = true;
    stream->continuity.hole_start_us = stream->status_us;
    stream->continuity.hole_clock_us = stream->cpu.clock_us;
}

static void close_hole(struct stream *stream)
{
    struct continuity *continuity = &stream->continuity;
    if (!continuity->is_in_hole)
        return;
    continuity->is_in_hole = false;
    struct hole hole = hole_between(stream->process, HOLE_MISSED_CHUNKS, continuity->hole_start_us,
                                    stream->status_us);
    hole.cpu_us = greater(stream->cpu.clock_us - continuity->hole_clock_us, 0);
    holes_add(&stream->profile->holes, hole);
}

void stream_follow_continuity(struct stream *stream, uint64_t kind)
{
    struct continuity *continuity = &stream->continuity;
    if (kind == WIRE_STATUS)
        close_hole(stream);
    if (kind == WIRE_END)
        continuity->ending = stream->profile->processes.items[stream->process].ending;
    /* Any later record withdraws an end, unless the process exited. */
    continuity->has_end = kind == WIRE_END || continuity->ending == PROCESS_EXITED;
}

/* Why a process's last stream stops before the process did; none if it does not. */
static enum hole_cause cause_of_tail(const struct stream *stream, const struct process *process)
{
    if (stream->continuity.has_end && stream->continuity.ending == PROCESS_LEFT)
        return HOLE_SHIM_STOPPED;
    if (stream->continuity.has_end)
        return stream->continuity.is_in_hole ? HOLE_MISSED_CHUNKS : HOLE_NONE;
    if (process->ending == PROCESS_EXITED)
        return HOLE_NO_END;
    if (process_is_gone(process))
        return HOLE_KILLED;
    if (process->ending == PROCESS_UNFINISHED)
        return HOLE_UNFINISHED;
    return stream->continuity.is_in_hole ? HOLE_MISSED_CHUNKS : HOLE_NONE;
}

static void add_tail(struct profile *profile, const struct stream *stream)
{
    const struct process *process = &profile->processes.items[stream->process];
    const struct continuity *continuity = &stream->continuity;
    if (continuity->is_replaced) {
        if (!continuity->has_end || continuity->is_in_hole)
            holes_add(&profile->holes, hole_between(stream->process, HOLE_NO_END, stream->status_us,
                                                    continuity->replaced_us));
        return;
    }
    enum hole_cause cause = cause_of_tail(stream, process);
    bool is_gone = process_is_gone(process);
    bool goes_on = !is_gone && cause != HOLE_MISSED_CHUNKS;
    /* A stream that may still be being written is whole as far as it goes. */
    struct hole hole = hole_between(stream->process, cause,
                                    cause == HOLE_UNFINISHED ? process->end_us : stream->status_us,
                                    goes_on ? profile->end_us : process->end_us);
    if (process->has_kernel_cpu)
        hole.cpu_us = process->obstacle ? 0 : process->last_cpu_us;
    if (cause)
        holes_add(&profile->holes, hole);
}

/* A checkpoint lists every live block, and an exec discards them all. */
static void note_later_checkpoints(struct profile *profile, size_t first_process)
{
    int64_t *latest_us = memory_zeroed(profile->processes.count, sizeof *latest_us);
    for (size_t i = 0; i < profile->timeline.heaps.count; i++) {
        const struct heap *heap = &profile->timeline.heaps.items[i];
        latest_us[heap->process] = greater(latest_us[heap->process], heap->start_us);
    }
    for (size_t i = 0; i < profile->holes.list.count; i++) {
        struct hole *hole = &profile->holes.list.items[i];
        if (hole->process >= first_process && hole->heap_until_us == INT64_MAX &&
            hole->cause != HOLE_NEVER_ARRIVED && latest_us[hole->process] > hole->start_us)
            hole->heap_until_us = latest_us[hole->process];
    }
    free(latest_us);
}

static void add_presence(struct profile *profile, const struct stream *stream)
{
    const struct process *process = &profile->processes.items[stream->process];
    int64_t gain_us = process->cpu_us - process->last_cpu_us;
    array_push(&profile->holes.presences,
               (struct presence){.start_us = process->start_us,
                                 .end_us = process->end_us,
                                 .start_clock_us = greater(stream->cpu.clock_us - gain_us, 0),
                                 .end_clock_us = stream->cpu.clock_us,
                                 .process = stream->process});
}

void streams_find_holes(struct streams *streams, size_t first_process, bool is_launched)
{
    struct profile *profile = streams->profile;
    for (size_t i = 0; i < streams->list.count; i++) {
        const struct stream *stream = streams->list.items[i];
        const struct continuity *continuity = &stream->continuity;
        if (!stream->process)
            continue;
        if (is_launched && continuity->joined_us > continuity->start_us)
            holes_add(&profile->holes, hole_between(stream->process, HOLE_NOT_CONNECTED,
                                                    continuity->start_us, continuity->joined_us));
        add_tail(profile, stream);
        if (!is_launched && !continuity->is_replaced)
            add_presence(profile, stream);
    }
    note_later_checkpoints(profile, first_process);
}
