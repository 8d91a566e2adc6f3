#include "store/journal_times.h"

#include "base/numbers.h"

/* The blocks of a process whose journal just stops count as live for this long. */
enum { SILENCE_US = 3 * SECOND_US };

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
}

void journal_place_times(struct profile *profile, const struct store_file *file, int64_t offset_us,
                         int64_t cut_us)
{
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
}
