#include "store/journal_times.h"

#include "base/numbers.h"

/* The blocks of a process whose journal just stops count as live for this long. */
enum { SILENCE_US = 3 * SECOND_US };

/* A shim flushes this often, so a process that dies loses no more. */
enum { FLUSH_US = 100 * MILLISECOND_US };

static void place(const struct profile *profile, int64_t offset_us, int64_t *time_us)
{
    *time_us = greater(profile->start_us, lesser(*time_us + offset_us, profile->end_us));
}

static void place_costs(struct profile *profile, int64_t offset_us)
{
    struct timeline *timeline = &profile->timeline;
    for (size_t i = 0; i < timeline->samples.count; i++) {
        struct sample *sample = &timeline->samples.items[i];
        place(profile, offset_us, &sample->start_us);
        place(profile, offset_us, &sample->end_us);
        sample->start_us = lesser(sample->start_us, sample->end_us);
    }
    for (size_t i = 0; i < timeline->heap_changes.count; i++) {
        struct heap_change *change = &timeline->heap_changes.items[i];
        place(profile, offset_us, &change->time_us);
        if (change->effects & HEAP_COUNTS)
            place(profile, offset_us, &change->birth_us);
        else
            change->birth_us =
                greater(0, lesser(greater(change->birth_us + offset_us, 0), change->time_us));
    }
    for (size_t i = 0; i < timeline->residents.count; i++)
        place(profile, offset_us, &timeline->residents.items[i].time_us);
    for (size_t i = 0; i < timeline->footprints.count; i++)
        place(profile, offset_us, &timeline->footprints.items[i].time_us);
}

/* A journal lacks its process's end and its children's streams only because others hold them. */
static void place_holes(struct profile *profile, const struct journal_ends *ends)
{
    struct holes *holes = &profile->holes;
    size_t kept = 0;
    for (size_t i = 0; i < holes->list.count; i++) {
        struct hole hole = holes->list.items[i];
        if (hole.cause == HOLE_UNFINISHED || hole.cause == HOLE_NEVER_ARRIVED)
            continue;
        place(profile, ends->clock_offset_us, &hole.start_us);
        place(profile, ends->clock_offset_us, &hole.end_us);
        if (hole.heap_until_us != INT64_MAX)
            place(profile, ends->clock_offset_us, &hole.heap_until_us);
        else if (ends->cut_us)
            hole.heap_until_us = profile->end_us;
        holes->list.items[kept++] = hole;
    }
    holes->list.count = kept;
}

static void place_presences(struct profile *profile, const struct journal_ends *ends)
{
    for (size_t i = 0; i < profile->holes.presences.count; i++) {
        struct presence *presence = &profile->holes.presences.items[i];
        const struct process *process = &profile->processes.items[presence->process];
        presence->start_us = process->start_us;
        presence->end_us = ends->cut_us ? profile->end_us : process->end_us;
        presence->before = ends->before;
        if (ends->cut_us || process->ending != PROCESS_UNFINISHED)
            continue;
        if (ends->stop != HOLE_HUNG_UP) {
            presence->after = ends->stop ? ends->stop : HOLE_NOT_STORED;
            continue;
        }
        struct hole last_flush = hole_between(presence->process, HOLE_HUNG_UP, presence->end_us,
                                              presence->end_us + FLUSH_US);
        last_flush.heap_until_us = 0;
        holes_add(&profile->holes, last_flush);
        presence->end_us = last_flush.end_us;
    }
}

void journal_place_times(struct profile *profile, const struct store_file *file,
                         const struct journal_ends *ends)
{
    int64_t offset_us = ends->clock_offset_us;
    int64_t cut_us = ends->cut_us;
    profile->start_us = profile->start_unix_us = file->start_us;
    int64_t end_us = cut_us ? cut_us : profile->end_us + offset_us;
    profile->end_us =
        greater(file->start_us, lesser(end_us, file->start_us + STORE_LONGEST_JOURNAL_US));
    profile->losses.cut_bytes = 0; /* Intake may be in the middle of a write. */
    place_costs(profile, offset_us);
    for (size_t i = 1; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];
        place(profile, offset_us, &process->start_us);
        place(profile, offset_us, &process->end_us);
        process->program_start_us =
            greater(0, lesser(process->program_start_us + offset_us, profile->end_us));
    }
    for (size_t i = 1; i < profile->threads.count; i++) {
        place(profile, offset_us, &profile->threads.items[i].start_us);
        place(profile, offset_us, &profile->threads.items[i].end_us);
    }
    for (size_t i = 0; i < profile->timeline.heaps.count; i++) {
        struct heap *heap = &profile->timeline.heaps.items[i];
        bool just_stops =
            !cut_us && profile->processes.items[heap->process].ending == PROCESS_UNFINISHED;
        place(profile, offset_us, &heap->start_us);
        if (heap->replaced_us == INT64_MAX)
            heap->replaced_us = profile->end_us + (just_stops ? SILENCE_US : 0);
        else
            place(profile, offset_us, &heap->replaced_us);
    }
    place_holes(profile, ends);
    place_presences(profile, ends);
}
