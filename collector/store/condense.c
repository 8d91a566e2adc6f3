/* Merges the entries of a blend that differ only in time, within a grain of the calendar. */
#include "base/numbers.h"
#include "store/blend.h"

enum {
    MOST_RESIDENTS = 1 << 14,
    MOST_FOOTPRINTS = 1 << 12,
    HEAP_SHARE = 4, /* A query holds each change twice, and merges them all. */
    /* A finer grain would merge next to nothing, and still cost a pass. */
    MOST_GRAINS = 512,
    MOST_GRAINS_IN_LARGE_QUERY = 16
};

/* Each divides the next, and the periods of the levels are among them. */
static const int64_t grains_seconds[] = {1,   2,    10,   30,    60,    120,
                                         600, 1200, 3600, 21600, 86400, 86400 * 64};

/* Entries are known by 96 bits of a hash of their key, which is too many to collide. */
static uint32_t *slot_of(struct map *index, uint64_t place, uint64_t kind, int64_t bucket,
                         int64_t other_bucket)
{
    uint64_t hash = hash_mix(hash_pair(place, kind), (uint64_t)other_bucket);
    return map_at(index, hash, (uint32_t)bucket);
}

static size_t merge_samples(struct timeline *timeline, int64_t grain_us)
{
    struct map index = {0};
    uint32_t kept = 0;
    for (size_t i = 0; i < timeline->samples.count; i++) {
        struct sample sample = timeline->samples.items[i];
        /* One that is longer than the grain keeps its length, or it would smear the short ones. */
        uint32_t *slot = slot_of(&index, map_pair(sample.thread, sample.stack),
                                 map_pair(sample.wait, sample.kinds), sample.start_us / grain_us,
                                 (sample.end_us - sample.start_us) / (2 * grain_us));
        if (*slot == MAP_ABSENT) {
            *slot = kept;
            timeline->samples.items[kept++] = sample;
            continue;
        }
        struct sample *sum = &timeline->samples.items[*slot];
        sum->start_us = lesser(sum->start_us, sample.start_us);
        sum->end_us = greater(sum->end_us, sample.end_us);
        sum->weight_us += sample.weight_us;
        sum->variance += sample.variance;
        sum->count += sample.count;
    }
    map_free(&index);
    return timeline->samples.count = kept;
}

/* The same change, with the opposite effect and opposite amounts. */
static void turn_over(struct heap_change *change)
{
    const struct heap_change was = *change;
    change->effects ^= HEAP_ADDS | HEAP_REMOVES;
    heap_change_add(change, &was, -2);
}

static void absorb_change(struct heap_change *sum, const struct heap_change *change)
{
    sum->birth_us = lesser(sum->birth_us, change->birth_us);
    sum->time_us = sum->effects & HEAP_ADDS ? lesser(sum->time_us, change->time_us)
                                            : greater(sum->time_us, change->time_us);
    heap_change_add(sum, change, 1);
}

/* Blocks that are allocated and freed within one grain cancel out of what is live. */
static size_t merge_heap_changes(struct timeline *timeline, int64_t grain_us)
{
    struct heap_change *changes = timeline->heap_changes.items;
    struct map index = {0};
    uint32_t merged = 0;
    for (size_t i = 0; i < timeline->heap_changes.count; i++) {
        struct heap_change change = changes[i];
        if (change.effects & HEAP_REMOVES)
            turn_over(&change);
        uint32_t *slot = slot_of(&index, map_pair(change.thread, change.stack), change.effects,
                                 change.time_us / grain_us, change.birth_us / grain_us);
        if (*slot == MAP_ABSENT) {
            *slot = merged;
            changes[merged++] = change;
        } else {
            absorb_change(&changes[*slot], &change);
        }
    }
    map_free(&index);
    size_t kept = 0;
    for (size_t i = 0; i < merged; i++) {
        struct heap_change change = changes[i];
        if (change.effects & HEAP_ADDS && change.bytes < 0)
            turn_over(&change);
        heap_change_settle_variances(&change);
        if (change.bytes || change.sampled_bytes || change.samples || change.blocks != 0)
            changes[kept++] = change;
    }
    return timeline->heap_changes.count = kept;
}

static size_t merge_residents(struct timeline *timeline, int64_t grain_us)
{
    struct map index = {0};
    uint32_t kept = 0;
    for (size_t i = 0; i < timeline->residents.count; i++) {
        struct resident resident = timeline->residents.items[i];
        uint32_t *slot = map_at(&index, (uint64_t)(resident.time_us / grain_us), resident.process);
        if (*slot == MAP_ABSENT) {
            *slot = kept;
            timeline->residents.items[kept++] = resident;
        } else if (resident.bytes > timeline->residents.items[*slot].bytes) {
            timeline->residents.items[*slot] = resident;
        }
    }
    map_free(&index);
    return timeline->residents.count = kept;
}

static size_t merge_footprints(struct timeline *timeline, int64_t grain_us)
{
    struct map index = {0};
    uint32_t kept = 0;
    for (size_t i = 0; i < timeline->footprints.count; i++) {
        struct footprint next = timeline->footprints.items[i];
        uint32_t *slot = map_at(&index, (uint64_t)(next.time_us / grain_us), next.process);
        bool is_first = *slot == MAP_ABSENT;
        if (is_first)
            *slot = kept++;
        if (is_first || next.time_us > timeline->footprints.items[*slot].time_us)
            timeline->footprints.items[*slot] = next;
    }
    map_free(&index);
    return timeline->footprints.count = kept;
}

static void merge_to_fit(struct profile *profile, size_t (*merge)(struct timeline *, int64_t),
                         size_t most_entries, int64_t most_grains)
{
    int64_t length_us = profile->end_us - profile->start_us;
    for (size_t i = 0; i < LENGTH_OF(grains_seconds); i++) {
        int64_t grain_us = grains_seconds[i] * SECOND_US;
        if (length_us / grain_us > most_grains && i + 1 < LENGTH_OF(grains_seconds))
            continue;
        if (merge(&profile->timeline, grain_us) <= most_entries ||
            grain_us > length_us - length_us / 4)
            return;
    }
}

static int compare_times(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

void store_condense(struct profile *profile, size_t most_entries)
{
    struct timeline *timeline = &profile->timeline;
    bool is_query = most_entries >= STORE_QUERY_ENTRIES;
    bool is_large = is_query && timeline->heap_changes.count > most_entries / HEAP_SHARE / 2;
    /* A query's samples are summed soon enough as they are. */
    if (!is_query || timeline->samples.count > 2 * most_entries)
        merge_to_fit(profile, merge_samples, most_entries,
                     is_query ? MOST_GRAINS_IN_LARGE_QUERY : MOST_GRAINS);
    merge_to_fit(profile, merge_heap_changes, most_entries / HEAP_SHARE,
                 is_large ? MOST_GRAINS_IN_LARGE_QUERY : MOST_GRAINS);
    merge_to_fit(profile, merge_residents, MOST_RESIDENTS, MOST_GRAINS);
    merge_to_fit(profile, merge_footprints, MOST_FOOTPRINTS, MOST_GRAINS);
    /* Each starts with its time. */
    array_sort(&timeline->heap_changes, compare_times);
    array_sort(&timeline->residents, compare_times);
    array_sort(&timeline->footprints, compare_times);
}
