/* How a timeline's arrays are kept short: when entries are merged, and at what grain.
 * For timeline.c, which says what each kind of entry is merged by. A grain owns its index. */
#ifndef PROF_PROFILE_MERGER_H
#define PROF_PROFILE_MERGER_H

#include <string.h>

#include "base/map.h"
#include "base/memory.h"
#include "profile/timeline.h"

enum {
    USUAL_MERGE_AT = 1 << 18,
    FIRST_SHIFT = 14, /* 16 ms. */
    LAST_SHIFT = 62,
    FEWEST_GRAINS = 8, /* Past this, keep the order of events and let the array grow. */
    BATCH_ENTRIES = 1 << 10,
    ROOM_DIVISOR = 4, /* A bounded array is merged until a quarter of it is free. */
    KEY_WORDS = 4,
    LOOK_AHEAD = 32
};

#define MERGER_UNBOUNDED SIZE_MAX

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
    size_t most_count; /* To stay within this, even the order of events is given up. */
};

/* The tag, from the hash, saves a look at most entries that do not match. */
struct merge_slot {
    uint32_t tag;
    uint32_t kept_number;
};

struct extent {
    int64_t first_us;
    int64_t last_us;
};

static inline uint64_t hash_key(const struct key *key)
{
    const uint64_t *words = key->words;
    return hash_mix(hash_mix(hash_pair(words[0], words[1]), words[2]), words[3]);
}

static inline size_t grain_merge_at(const struct grain *grain)
{
    return grain->merge_at ? grain->merge_at : USUAL_MERGE_AT;
}

static inline void grain_drop_index(struct grain *grain)
{
    free(grain->slots);
    grain->slots = NULL;
    grain->indexed_count = 0;
}

static inline void grain_make_index(struct grain *grain)
{
    size_t most_count = grain_merge_at(grain);
    grain->slot_count = 2;
    while (grain->slot_count < most_count + most_count / 2)
        grain->slot_count *= 2;
    grain->slots = memory_zeroed(grain->slot_count, sizeof *grain->slots);
}

/* The first with the hash's tag, or else an empty one. */
static inline const struct merge_slot *likely_slot(const struct merge_slot *slots,
                                                   size_t slot_count, uint64_t hash)
{
    for (size_t probe = hash;; probe++) {
        const struct merge_slot *slot = &slots[probe & (slot_count - 1)];
        if (!slot->kept_number || slot->tag == (uint32_t)hash)
            return slot;
    }
}

/* Merges the entries that the index lacks, in place and in order of first appearance. Gives the
 * new count. */
PASS size_t merge_rest(const struct timeline *timeline, const struct merger *merger, char *items,
                       size_t count, struct grain *grain)
{
    if (!grain->slots)
        grain_make_index(grain);
    struct merge_slot *slots = grain->slots;
    size_t slot_count = grain->slot_count;
    int shift = grain->shift;
    /* The table outgrows the caches, so each slot is fetched some entries before it is needed,
     * and then the entry that it leads to. */
    uint64_t hashes[LOOK_AHEAD] = {0};
    size_t hashed = grain->indexed_count;
    size_t kept = grain->indexed_count;
    for (size_t i = kept; i < count; i++) {
        for (; hashed < count && hashed < i + LOOK_AHEAD; hashed++) {
            struct key key = merger->key(timeline, items + hashed * merger->item_bytes, shift);
            hashes[hashed % LOOK_AHEAD] = hash_key(&key);
            __builtin_prefetch(&slots[hashes[hashed % LOOK_AHEAD] & (slot_count - 1)]);
        }
        const struct merge_slot *soon =
            likely_slot(slots, slot_count, hashes[(i + LOOK_AHEAD / 2) % LOOK_AHEAD]);
        const char *likely_end = items + soon->kept_number * merger->item_bytes;
        if (soon->kept_number) {
            __builtin_prefetch(likely_end - merger->item_bytes);
            __builtin_prefetch(likely_end - 1);
        }
        char *item = items + i * merger->item_bytes;
        uint64_t hash = hashes[i % LOOK_AHEAD];
        for (size_t probe = hash;; probe++) {
            struct merge_slot *slot = &slots[probe & (slot_count - 1)];
            if (!slot->kept_number) {
                if (kept != i)
                    memcpy(items + kept * merger->item_bytes, item, merger->item_bytes);
                *slot = (struct merge_slot){(uint32_t)hash, (uint32_t)++kept};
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
    grain->indexed_count = kept;
    return kept;
}

static inline struct extent extent_of(const char *items, size_t count, size_t item_bytes)
{
    struct extent extent = {INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < count; i++) {
        int64_t time_us;
        memcpy(&time_us, items + i * item_bytes, sizeof time_us);
        extent.first_us = time_us < extent.first_us ? time_us : extent.first_us;
        extent.last_us = time_us > extent.last_us ? time_us : extent.last_us;
    }
    return extent;
}

/* The length to let the array grow to, or 0 if it is better to double the grain. */
static inline size_t next_merge_at(const struct merger *merger, const struct grain *grain,
                                   size_t count, struct extent extent)
{
    if (count <= grain_merge_at(grain) / 2)
        return grain_merge_at(grain);
    if ((extent.last_us - extent.first_us) >> grain->shift >= FEWEST_GRAINS)
        return 0;
    if (count <= merger->most_count - merger->most_count / ROOM_DIVISOR)
        return count * 2 < merger->most_count ? count * 2 : merger->most_count;
    bool is_one_grain = extent.first_us >> grain->shift == extent.last_us >> grain->shift;
    if (!is_one_grain && grain->shift < LAST_SHIFT)
        return 0;
    size_t roomy_count = count + count / ROOM_DIVISOR;
    return roomy_count > merger->most_count ? roomy_count : merger->most_count;
}

/* Call it after adding each entry. */
PASS void merger_run(const struct timeline *timeline, const struct merger *merger, void *items,
                     size_t *count, struct grain *grain)
{
    if (*count < grain_merge_at(grain)) {
        if (grain->merges_on_arrival && *count >= grain->indexed_count + BATCH_ENTRIES)
            *count = merge_rest(timeline, merger, items, *count, grain);
        return;
    }
    struct extent extent = extent_of(items, *count, merger->item_bytes);
    if (!grain->shift)
        grain->shift = grain->is_timeless ? LAST_SHIFT : FIRST_SHIFT;
    size_t merge_at;
    for (;; grain->shift++) {
        *count = merge_rest(timeline, merger, items, *count, grain);
        grain_drop_index(grain);
        merge_at = next_merge_at(merger, grain, *count, extent);
        if (merge_at)
            break;
    }
    grain->merge_at = merge_at;
    /* Near its bound, an array has no room for entries to wait in. */
    grain->merges_on_arrival = merge_at > merger->most_count / 2;
}

#endif
