#include "analysis/peaks.h"

#include "base/memory.h"
#include "base/numbers.h"

struct step {
    int64_t time_us;
    int64_t bytes;
    uint32_t heap;
};

static int compare_steps(const void *left, const void *right)
{
    const struct step *first = left;
    const struct step *second = right;
    int order = COMPARE(first->heap, second->heap);
    return order ? order : COMPARE(first->time_us, second->time_us);
}

/* Steps at one time have no order among themselves. */
static void climb(struct peak *peaks, const struct step *steps, size_t count)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const struct step *step = &steps[i];
        bool is_last = i + 1 == count || step[1].heap != step->heap;
        struct peak *peak = &peaks[step->heap];
        bytes += step->bytes;
        if ((is_last || step[1].time_us != step->time_us) && bytes > peak->bytes)
            *peak = (struct peak){.bytes = bytes, .time_us = step->time_us};
        bytes = is_last ? 0 : bytes;
    }
}

static void measure(struct peak *peaks, const struct profile *profile, int64_t from_us,
                    int64_t to_us)
{
    const struct timeline *timeline = &profile->timeline;
    ARRAY(struct step) steps = {0};
    for (size_t i = 0; i < timeline->heap_changes.count; i++) {
        const struct heap_change *change = &timeline->heap_changes.items[i];
        const struct heap *heap = &timeline->heaps.items[change->heap];
        int64_t bytes =
            change->effects & HEAP_MAPPED ? 0 : heap_change_sign(change) * change->bytes;
        int64_t end_us = lesser(heap->replaced_us, profile->processes.items[heap->process].end_us);
        if (peaks[change->heap].is_marked)
            peaks[change->heap].bytes += timeline_is_before_peak(timeline, change) ? bytes : 0;
        else if (bytes && change->time_us < to_us && end_us > from_us)
            array_push(&steps,
                       (struct step){greater(change->time_us, from_us), bytes, change->heap});
    }
    array_sort(&steps, compare_steps);
    climb(peaks, steps.items, steps.count);
    array_free(&steps);
}

struct peak *peaks_find(const struct profile *profile, int64_t from_us, int64_t to_us)
{
    const struct timeline *timeline = &profile->timeline;
    struct peak *peaks = memory_zeroed(timeline->heaps.count, sizeof *peaks);
    for (size_t i = 0; i < timeline->heaps.count; i++) {
        int64_t time_us = timeline->heaps.items[i].peak_us;
        peaks[i].is_marked = time_us >= from_us && time_us < to_us;
    }
    measure(peaks, profile, from_us, to_us);

    struct peak **leaders = memory_zeroed(profile->processes.count, sizeof *leaders);
    for (size_t i = 0; i < timeline->heaps.count; i++) {
        struct peak **leader = &leaders[timeline->heaps.items[i].process];
        if (peaks[i].bytes <= (*leader ? (*leader)->bytes : 0))
            continue;
        if (*leader)
            (*leader)->is_highest = false;
        *leader = &peaks[i];
        peaks[i].is_highest = true;
    }
    free(leaders);
    return peaks;
}
