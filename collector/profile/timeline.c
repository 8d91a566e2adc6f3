#include "profile/timeline.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "base/memory.h"

enum {
    USUAL_MERGE_AT = 1 << 18,
    FIRST_SHIFT = 14,  /* 16 ms. */
    FEWEST_GRAINS = 8, /* Past this, keep the order of events and let the array grow. */
    KEY_WORDS = 4,
    LOOK_AHEAD = 32
};

/* Compiled once for each merger, so that its functions are not called through pointers. */
#define PASS static inline __attribute__((always_inline))

struct key {
    uint64_t words[KEY_WORDS];
};

/* How one kind of entry is merged. Each starts with its time. */
struct merger {
    size_t item_bytes;
    /* May also round the entry's times to the grain. */
    struct key (*key)(const struct timeline *timeline, void *item, int shift);
    void (*absorb)(void *into, const void *item);
};

static float variance_of(double estimate, double seen, int64_t samples)
{
    return samples > 0 ? (float)(fmax(estimate, 0) * fmax(estimate - seen, 0) / (double)samples)
                       : 0;
}

void heap_change_set_variances(struct heap_change *change)
{
    change->bytes_variance =
        variance_of((double)change->bytes, (double)change->sampled_bytes, change->samples);
    change->blocks_variance = variance_of(change->blocks, (double)change->samples, change->samples);
}

static int64_t round_down(int64_t time_us, int shift)
{
    return (int64_t)((uint64_t)time_us >> shift << shift);
}

static inline struct key sample_key(const struct timeline *timeline, void *item, int shift)
{
    (void)timeline;
    const struct sample *sample = item;
    return (struct key){
        {(uint64_t)round_down(sample->start_us, shift), (uint64_t)round_down(sample->end_us, shift),
         map_pair(sample->thread, sample->stack), map_pair(sample->wait, sample->kinds)}};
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
static void round_heap_change(struct heap_change *change, int shift)
{
    change->time_us = round_down(change->time_us, shift);
    change->birth_us = round_down(change->birth_us, shift);
}

static inline struct key heap_key(const struct timeline *timeline, void *item, int shift)
{
    struct heap_change *change = item;
    round_heap_change(change, shift);
    bool is_in_peak = change->peaks_before < timeline->heaps.items[change->heap].peak_count;
    return (struct key){{(uint64_t)change->time_us, (uint64_t)change->birth_us,
                         map_pair(change->thread, change->stack),
                         map_pair(change->heap, change->effects << 1 | is_in_peak)}};
}

static void heap_absorb(void *into, const void *item)
{
    struct heap_change *sum = into;
    const struct heap_change *change = item;
    sum->bytes += change->bytes;
    sum->sampled_bytes += change->sampled_bytes;
    sum->blocks += change->blocks;
    sum->samples += change->samples;
    sum->bytes_variance += change->bytes_variance;
    sum->blocks_variance += change->blocks_variance;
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

static uint64_t hash_key(const struct key *key)
{
    const uint64_t *words = key->words;
    return hash_mix(hash_mix(hash_mix(hash_mix(0, words[0]), words[1]), words[2]), words[3]);
}

/* The tag, from the hash, saves a look at most entries that do not match. */
struct slot {
    uint32_t tag;
    uint32_t kept_number;
};

/* Merges in place, keeping the order of first appearance. Gives the new count. */
PASS size_t merge_once(const struct timeline *timeline, const struct merger *merger, char *items,
                       size_t count, int shift)
{
    size_t slot_count = 2;
    while (slot_count < count + count / 2)
        slot_count *= 2;
    struct slot *slots = memory_zeroed(slot_count, sizeof *slots);
    /* The table outgrows the caches, so each slot is fetched some entries before it is needed,
     * and then the entry that it leads to. */
    uint64_t hashes[LOOK_AHEAD] = {0};
    size_t hashed = 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        for (; hashed < count && hashed < i + LOOK_AHEAD; hashed++) {
            struct key key = merger->key(timeline, items + hashed * merger->item_bytes, shift);
            hashes[hashed % LOOK_AHEAD] = hash_key(&key);
            __builtin_prefetch(&slots[hashes[hashed % LOOK_AHEAD] & (slot_count - 1)]);
        }
        const struct slot *soon =
            &slots[hashes[(i + LOOK_AHEAD / 2) % LOOK_AHEAD] & (slot_count - 1)];
        const char *likely_end = items + soon->kept_number * merger->item_bytes;
        if (soon->kept_number) {
            __builtin_prefetch(likely_end - merger->item_bytes);
            __builtin_prefetch(likely_end - 1);
        }
        char *item = items + i * merger->item_bytes;
        uint64_t hash = hashes[i % LOOK_AHEAD];
        for (size_t probe = hash;; probe++) {
            struct slot *slot = &slots[probe & (slot_count - 1)];
            if (!slot->kept_number) {
                if (kept != i)
                    memcpy(items + kept * merger->item_bytes, item, merger->item_bytes);
                *slot = (struct slot){(uint32_t)hash, (uint32_t)++kept};
                break;
            }
            if (slot->tag != (uint32_t)hash)
                continue;
            char *earlier = items + (slot->kept_number - 1) * merger->item_bytes;
            struct key key = merger->key(timeline, item, shift);
            struct key earlier_key = merger->key(timeline, earlier, shift);
            if (memcmp(&key, &earlier_key, sizeof key) == 0) {
                merger->absorb(earlier, item);
                break;
            }
        }
    }
    free(slots);
    return kept;
}

static int64_t span_us(const char *items, size_t count, size_t item_bytes)
{
    int64_t first_us = INT64_MAX;
    int64_t last_us = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        int64_t time_us;
        memcpy(&time_us, items + i * item_bytes, sizeof time_us);
        first_us = time_us < first_us ? time_us : first_us;
        last_us = time_us > last_us ? time_us : last_us;
    }
    return last_us - first_us;
}

PASS void merge_if_long(const struct timeline *timeline, const struct merger *merger, void *items,
                        size_t *count, struct grain *grain)
{
    size_t merge_at = grain->merge_at ? grain->merge_at : USUAL_MERGE_AT;
    if (*count < merge_at)
        return;
    int64_t whole_span_us = span_us(items, *count, merger->item_bytes);
    if (!grain->shift)
        grain->shift = FIRST_SHIFT;
    for (;; grain->shift++) {
        *count = merge_once(timeline, merger, items, *count, grain->shift);
        if (*count <= merge_at / 2)
            return;
        if (whole_span_us >> grain->shift < FEWEST_GRAINS)
            break;
    }
    grain->merge_at = *count * 2;
}

void timeline_add_sample(struct timeline *timeline, const struct sample *sample)
{
    static const struct merger merger = {sizeof *sample, sample_key, sample_absorb};
    array_push(&timeline->samples, *sample);
    merge_if_long(timeline, &merger, timeline->samples.items, &timeline->samples.count,
                  &timeline->sample_grain);
}

void timeline_add_heap_change(struct timeline *timeline, const struct heap_change *change)
{
    static const struct merger merger = {sizeof *change, heap_key, heap_absorb};
    array_push(&timeline->heap_changes, *change);
    round_heap_change(array_last(&timeline->heap_changes), timeline->heap_grain.shift);
    merge_if_long(timeline, &merger, timeline->heap_changes.items, &timeline->heap_changes.count,
                  &timeline->heap_grain);
}

void timeline_add_resident(struct timeline *timeline, const struct resident *resident)
{
    static const struct merger merger = {sizeof *resident, resident_key, resident_absorb};
    array_push(&timeline->residents, *resident);
    merge_if_long(timeline, &merger, timeline->residents.items, &timeline->residents.count,
                  &timeline->resident_grain);
}

void timeline_add_footprint(struct timeline *timeline, const struct footprint *footprint)
{
    static const struct merger merger = {sizeof *footprint, footprint_key, footprint_absorb};
    array_push(&timeline->footprints, *footprint);
    merge_if_long(timeline, &merger, timeline->footprints.items, &timeline->footprints.count,
                  &timeline->footprint_grain);
}

void timeline_free(struct timeline *timeline)
{
    array_free(&timeline->samples);
    array_free(&timeline->heap_changes);
    array_free(&timeline->heaps);
    array_free(&timeline->residents);
    array_free(&timeline->footprints);
}
