#include "profile/timeline.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "profile/merger.h"

/* 48 MiB. Only distinct threads, stacks and waits can make more. */
enum { MOST_SAMPLES = 1 << 20 };

static double variance_of(double estimate, double seen, int64_t samples)
{
    return samples > 0 ? fmax(estimate, 0) * fmax(estimate - seen, 0) / (double)samples : 0;
}

void heap_change_set_variances(struct heap_change *change)
{
    change->bytes_variance =
        variance_of((double)change->bytes, (double)change->sampled_bytes, change->samples);
    change->blocks_variance = variance_of(change->blocks, (double)change->samples, change->samples);
}

void heap_change_add(struct heap_change *sum, const struct heap_change *more, int sign)
{
    sum->bytes += sign * more->bytes;
    sum->sampled_bytes += sign * more->sampled_bytes;
    sum->blocks += sign * more->blocks;
    sum->samples += sign * more->samples;
    sum->bytes_variance += sign * more->bytes_variance;
    sum->blocks_variance += sign * more->blocks_variance;
}

void heap_change_settle_variances(struct heap_change *sum)
{
    bool is_exact = sum->bytes == sum->sampled_bytes && sum->blocks == (double)sum->samples;
    if (is_exact || sum->bytes_variance < 0 || sum->blocks_variance < 0)
        heap_change_set_variances(sum);
}

static int64_t round_down(int64_t time_us, int shift)
{
    return (int64_t)((uint64_t)time_us >> shift << shift);
}

/* The start of the time's grain, or the last cut before the time if that is later. */
static inline int64_t round_to_cut(const struct timeline *timeline, int64_t time_us, int shift)
{
    int64_t rounded_us = round_down(time_us, shift);
    for (size_t i = 0; i < timeline->cut_count; i++) {
        if (rounded_us < timeline->cuts_us[i] && timeline->cuts_us[i] <= time_us)
            rounded_us = timeline->cuts_us[i];
    }
    return rounded_us;
}

static inline bool spans_cut(const struct timeline *timeline, const struct sample *sample)
{
    for (size_t i = 0; i < timeline->cut_count; i++) {
        if (sample->start_us < timeline->cuts_us[i] && timeline->cuts_us[i] < sample->end_us)
            return true;
    }
    return false;
}

static inline struct key sample_key(const struct timeline *timeline, void *item, int shift)
{
    const struct sample *sample = item;
    /* It is shared between the two sides by its own times. */
    if (spans_cut(timeline, sample))
        shift = 0;
    return (struct key){{(uint64_t)round_to_cut(timeline, sample->start_us, shift),
                         (uint64_t)round_down(sample->end_us, shift),
                         map_pair(sample->thread, sample->stack),
                         map_pair(sample->wait, sample->kinds)}};
}

static void sample_absorb(void *into, const void *item)
{
    struct sample *sum = into;
    const struct sample *sample = item;
    if (sample->start_us < sum->start_us)
        sum->start_us = sample->start_us;
    if (sample->end_us > sum->end_us)
        sum->end_us = sample->end_us;
    sum->weight_us += sample->weight_us;
    sum->variance += sample->variance;
    sum->count += sample->count;
}

/* A block's allocation and its free must keep the same birth, or a time range could split them. */
static void round_heap_change(const struct timeline *timeline, struct heap_change *change,
                              int shift)
{
    change->time_us = round_to_cut(timeline, change->time_us, shift);
    change->birth_us = round_to_cut(timeline, change->birth_us, shift);
}

static inline struct key heap_key(const struct timeline *timeline, void *item, int shift)
{
    struct heap_change *change = item;
    round_heap_change(timeline, change, shift);
    bool is_in_peak = timeline_is_before_peak(timeline, change);
    return (struct key){{(uint64_t)change->time_us, (uint64_t)change->birth_us,
                         map_pair(change->thread, change->stack),
                         map_pair(change->heap, change->effects << 1 | is_in_peak)}};
}

static void heap_absorb(void *into, const void *item)
{
    heap_change_add(into, item, 1);
}

static struct key resident_key(const struct timeline *timeline, void *item, int shift)
{
    (void)timeline;
    const struct resident *resident = item;
    return (struct key){{(uint64_t)round_down(resident->time_us, shift), resident->process}};
}

static void resident_absorb(void *into, const void *item)
{
    struct resident *highest = into;
    const struct resident *resident = item;
    if (resident->bytes > highest->bytes)
        *highest = *resident;
}

static struct key footprint_key(const struct timeline *timeline, void *item, int shift)
{
    (void)timeline;
    const struct footprint *footprint = item;
    return (struct key){{(uint64_t)round_down(footprint->time_us, shift), footprint->process}};
}

static void footprint_absorb(void *into, const void *item)
{
    memcpy(into, item, sizeof(struct footprint));
}

void timeline_cut_at(struct timeline *timeline, int64_t from_us, int64_t to_us)
{
    timeline->cut_count = 0;
    timeline->cuts_us[timeline->cut_count++] = from_us;
    if (to_us == INT64_MAX)
        return;
    timeline->cuts_us[timeline->cut_count++] = to_us;
    /* A block that is freed at to_us itself is not live then, so later frees stay later. */
    timeline->cuts_us[timeline->cut_count++] = to_us + 1;
}

int64_t timeline_blur_us(const struct timeline *timeline, const struct grain *grain,
                         int64_t time_us)
{
    for (size_t i = 0; i < timeline->cut_count; i++) {
        if (timeline->cuts_us[i] == time_us)
            return 0;
    }
    return grain->shift ? INT64_C(1) << grain->shift : 0;
}

int64_t timeline_heap_time_us(const struct timeline *timeline, int64_t time_us)
{
    return round_to_cut(timeline, time_us, timeline->heap_grain.shift);
}

void timeline_add_sample(struct timeline *timeline, const struct sample *sample)
{
    static const struct merger merger = {sizeof *sample, sample_key, sample_absorb, MOST_SAMPLES};
    array_push(&timeline->samples, *sample);
    merger_run(timeline, &merger, timeline->samples.items, &timeline->samples.count,
               &timeline->sample_grain);
}

void timeline_add_heap_change(struct timeline *timeline, const struct heap_change *change)
{
    static const struct merger merger = {sizeof *change, heap_key, heap_absorb, MERGER_UNBOUNDED};
    array_push(&timeline->heap_changes, *change);
    round_heap_change(timeline, array_last(&timeline->heap_changes), timeline->heap_grain.shift);
    merger_run(timeline, &merger, timeline->heap_changes.items, &timeline->heap_changes.count,
               &timeline->heap_grain);
}

void timeline_add_resident(struct timeline *timeline, const struct resident *resident)
{
    static const struct merger merger = {sizeof *resident, resident_key, resident_absorb,
                                         MERGER_UNBOUNDED};
    array_push(&timeline->residents, *resident);
    merger_run(timeline, &merger, timeline->residents.items, &timeline->residents.count,
               &timeline->resident_grain);
}

void timeline_add_footprint(struct timeline *timeline, const struct footprint *footprint)
{
    static const struct merger merger = {sizeof *footprint, footprint_key, footprint_absorb,
                                         MERGER_UNBOUNDED};
    array_push(&timeline->footprints, *footprint);
    merger_run(timeline, &merger, timeline->footprints.items, &timeline->footprints.count,
               &timeline->footprint_grain);
}

void timeline_free(struct timeline *timeline)
{
    grain_drop_index(&timeline->sample_grain);
    array_free(&timeline->samples);
    array_free(&timeline->heap_changes);
    array_free(&timeline->heaps);
    array_free(&timeline->residents);
    array_free(&timeline->footprints);
}
