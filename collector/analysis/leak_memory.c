#include "analysis/leak_memory.h"

#include "base/memory.h"

enum { MIN_SWELLING_BYTES = 8 << 20 };

static const double min_swelling_share = 0.1;   /* Of resident memory at the start. */
static const double max_explained_share = 0.25; /* Of its growth. */

int64_t memory_point_held_bytes(const struct memory_point *point)
{
    int64_t held_bytes = point->footprint.allocator_bytes - point->live_bytes;
    return held_bytes > 0 ? held_bytes : 0;
}

/* A reading that names its parts outranks a bare total. */
static void place(struct leak_process *process, const struct footprint *footprint)
{
    if (!process || footprint->time_us < process->period.program_start_us)
        return;
    size_t point = period_point_at(&process->period, footprint->time_us);
    if (point == GROWTH_POINTS)
        return;
    struct footprint *known = &process->points[point].footprint;
    if (!known->resident_bytes || footprint->time_us >= known->time_us ||
        footprint_is_split(footprint) > footprint_is_split(known))
        *known = *footprint;
}

static void carry_forward(struct leak_process *process)
{
    for (size_t i = 1; i < GROWTH_POINTS; i++) {
        const struct footprint *earlier = &process->points[i - 1].footprint;
        struct footprint *footprint = &process->points[i].footprint;
        if (!footprint->resident_bytes ||
            footprint_is_split(earlier) > footprint_is_split(footprint))
            *footprint = *earlier;
    }
}

/* All that a point's resident memory is known to be used for. */
static int64_t explained_bytes(const struct memory_point *point)
{
    return point->live_bytes + point->footprint.mapped_bytes + point->footprint.shim_bytes;
}

static void find_swelling(struct leak_process *process)
{
    /* A program that frees everything on its way out has not fragmented its heap. */
    const struct memory_point *last =
        &process->points[GROWTH_SEGMENTS - process->period.has_exited];
    const struct memory_point *first = process->points;
    while (first < last &&
           (!first->footprint.resident_bytes ||
            footprint_is_split(&last->footprint) > footprint_is_split(&first->footprint)))
        first++;
    int64_t bytes = last->footprint.resident_bytes - first->footprint.resident_bytes;
    int64_t explained = explained_bytes(last) - explained_bytes(first);
    if (last->time_us - first->time_us < GROWTH_MIN_PERIOD_US || bytes < MIN_SWELLING_BYTES ||
        (double)bytes < min_swelling_share * (double)first->footprint.resident_bytes ||
        (double)explained > max_explained_share * (double)bytes)
        return;
    int64_t held_bytes = memory_point_held_bytes(last) - memory_point_held_bytes(first);
    process->swelling = held_bytes > bytes / 2 ? SWELLING_IN_ALLOCATOR : SWELLING_ELSEWHERE;
    process->swelling_bytes = bytes;
}

void leak_memory_add(struct leaks *leaks, const struct profile *profile)
{
    const struct timeline *timeline = &profile->timeline;
    struct leak_process **by_index = memory_zeroed(profile->processes.count, sizeof *by_index);
    for (size_t i = 0; i < leaks->processes.count; i++)
        by_index[leaks->processes.items[i].process] = &leaks->processes.items[i];
    for (size_t i = 0; i < timeline->residents.count; i++) {
        const struct resident *resident = &timeline->residents.items[i];
        place(by_index[resident->process],
              &(struct footprint){.time_us = resident->time_us, .resident_bytes = resident->bytes});
    }
    for (size_t i = 0; i < timeline->footprints.count; i++)
        place(by_index[timeline->footprints.items[i].process], &timeline->footprints.items[i]);
    for (size_t i = 0; i < leaks->processes.count; i++) {
        carry_forward(&leaks->processes.items[i]);
        find_swelling(&leaks->processes.items[i]);
    }
    free(by_index);
}
