#include "analysis/leak_memory.h"

#include <math.h>

#include "base/memory.h"

enum { MIN_SWELLING_BYTES = 8 << 20 };

static const double min_swelling_share = 0.1;   /* Of resident memory at the start. */
static const double max_explained_share = 0.25; /* Of its growth. */

/* The point that a reading is the latest one for, so far; NULL if there is none. */
static struct memory_point *point_for(struct leak_process *process, int64_t time_us)
{
    if (!process || time_us < process->period.program_start_us)
        return NULL;
    size_t point = period_point_at(&process->period, time_us);
    return point < GROWTH_POINTS ? &process->points[point] : NULL;
}

static int64_t live_bytes_at(const struct leak_process *process, int64_t time_us)
{
    size_t next = period_point_at(&process->period, time_us);
    const struct memory_point *after = &process->points[next];
    if (!next || after->time_us <= time_us)
        return after->live_bytes;
    const struct memory_point *before = after - 1;
    double part = (double)(time_us - before->time_us) / (double)(after->time_us - before->time_us);
    return before->live_bytes + llround(part * (double)(after->live_bytes - before->live_bytes));
}

static void add_footprint(struct leak_process *process, const struct footprint *footprint)
{
    struct memory_point *point = point_for(process, footprint->time_us);
    if (!point)
        return;
    int64_t held_bytes = footprint->allocator_bytes - live_bytes_at(process, footprint->time_us);
    point->parts = (struct resident_parts){.whole_bytes = footprint->resident_bytes,
                                           .allocator_bytes = footprint->allocator_bytes,
                                           .held_bytes = held_bytes > 0 ? held_bytes : 0,
                                           .mapped_bytes = footprint->mapped_bytes,
                                           .shim_bytes = footprint->shim_bytes,
                                           .are_known = true};
    if (!point->resident_bytes)
        point->resident_bytes = footprint->resident_bytes;
}

static void carry_forward(struct leak_process *process)
{
    for (struct memory_point *point = &process->points[1]; point < process->points + GROWTH_POINTS;
         point++) {
        if (!point->resident_bytes)
            point->resident_bytes = point[-1].resident_bytes;
        if (!point->parts.are_known)
            point->parts = point[-1].parts;
    }
}

/* The parts at `last`, or the final ones if that reading is too old to have seen most of the growth
 * since `first`. */
static const struct resident_parts *parts_after_growth(const struct leak_process *process,
                                                       const struct memory_point *first,
                                                       const struct memory_point *last)
{
    const struct resident_parts *final = &process->points[GROWTH_SEGMENTS].parts;
    int64_t seen_bytes = last->parts.whole_bytes - first->parts.whole_bytes;
    bool is_old = seen_bytes < (last->resident_bytes - first->resident_bytes) / 2;
    return is_old && final->whole_bytes > last->parts.whole_bytes ? final : &last->parts;
}

static void find_swelling(struct leak_process *process)
{
    /* A program that frees everything on its way out has not fragmented its heap. */
    const struct memory_point *last =
        &process->points[GROWTH_SEGMENTS - process->period.has_exited];
    const struct memory_point *first = process->points;
    while (first < last &&
           (!first->resident_bytes || last->parts.are_known > first->parts.are_known))
        first++;
    int64_t bytes = last->resident_bytes - first->resident_bytes;
    const struct resident_parts *before = &first->parts;
    const struct resident_parts *after = parts_after_growth(process, first, last);
    int64_t live_bytes = last->live_bytes - first->live_bytes;
    int64_t explained = live_bytes + after->mapped_bytes - before->mapped_bytes +
                        after->shim_bytes - before->shim_bytes;
    if (last->time_us - first->time_us < GROWTH_MIN_PERIOD_US || bytes < MIN_SWELLING_BYTES ||
        (double)bytes < min_swelling_share * (double)first->resident_bytes ||
        (double)explained > max_explained_share * (double)bytes)
        return;
    int64_t held_bytes = after->allocator_bytes - before->allocator_bytes - live_bytes;
    int64_t seen_bytes = after->whole_bytes - before->whole_bytes;
    bool is_held = seen_bytes > 0 && held_bytes > seen_bytes / 2;
    process->swelling = is_held ? SWELLING_IN_ALLOCATOR : SWELLING_ELSEWHERE;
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
        struct memory_point *point = point_for(by_index[resident->process], resident->time_us);
        if (point)
            point->resident_bytes = resident->bytes;
    }
    for (size_t i = 0; i < timeline->footprints.count; i++)
        add_footprint(by_index[timeline->footprints.items[i].process],
                      &timeline->footprints.items[i]);
    for (size_t i = 0; i < leaks->processes.count; i++) {
        carry_forward(&leaks->processes.items[i]);
        find_swelling(&leaks->processes.items[i]);
    }
    free(by_index);
}
