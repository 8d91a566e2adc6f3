/* What was measured, and when: samples of time, changes to the heap, and resident memory.
 * Entries are in order of arrival, which is only roughly the order of their times. Once an array
 * is long, entries that differ only in time are merged within a grain that keeps doubling, so
 * memory follows the number of distinct stacks. Merging never changes a total, and never crosses a
 * cut. */
#ifndef PROF_PROFILE_TIMELINE_H
#define PROF_PROFILE_TIMELINE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

enum sample_kind {
    SAMPLE_CPU = 1 << 0,     /* Counts in the CPU profile. */
    SAMPLE_RUNNING = 1 << 1, /* Counts in the wall profile, as time on a core. */
    SAMPLE_WAITING = 1 << 2, /* Counts in the wall and off-CPU profiles. */
    /* These come from other tools, and weigh a count and not a time. */
    SAMPLE_COUNTED = 1 << 3,
    SAMPLE_EVENT = 1 << 4, /* The next three bits are further kinds of event. */
    /* Clocks measured the wall time of its labels, so its variance is only that of its stack. */
    SAMPLE_LABELS_TIMED = 1 << 8,
    SAMPLE_SPAN_BEGINS = 1 << 9,  /* Alone. Its weight is how often its innermost span was begun. */
    SAMPLE_TAGS_SAMPLED = 1 << 10 /* Of its labels, only the spans were timed. */
};

enum { SAMPLE_KIND_BITS = 11, SAMPLE_WAIT_BITS = 21 };

/* weight_us of one thread's time, spent somewhere between start_us and end_us. A negative weight
 * takes back part of an earlier sample with the same thread, stack and wait. */
struct sample {
    int64_t start_us;
    int64_t end_us;
    int64_t weight_us;
    double variance; /* Of weight_us. A float would stop growing after millions of merges. */
    uint32_t count;  /* Observations; 0 for time that only a clock saw. */
    uint32_t thread;
    uint32_t stack; /* A waiting sample's innermost location is its "[wait: ...]" label. */
    uint32_t wait : SAMPLE_WAIT_BITS;
    uint32_t kinds : SAMPLE_KIND_BITS; /* enum sample_kind. */
};

enum heap_effect {
    HEAP_COUNTS = 1 << 0,  /* Adds to the allocated total. */
    HEAP_ADDS = 1 << 1,    /* Adds to what is live. */
    HEAP_REMOVES = 1 << 2, /* Subtracts from what is live. */
    HEAP_BRIEF = 1 << 3,   /* With HEAP_REMOVES: the blocks lived less than 10 ms. */
    HEAP_MAPPED = 1 << 4   /* Anonymous mappings, and not malloc's blocks. */
};

/* The sum of some sampled blocks. Amounts are never negative. */
struct heap_change {
    int64_t time_us;
    int64_t birth_us;
    int64_t bytes;         /* Estimated. */
    int64_t sampled_bytes; /* Equal to bytes when every block was recorded. */
    double blocks;         /* Estimated. */
    int64_t samples;
    double bytes_variance; /* A float would not do: frees cancel nearly all of a long sum. */
    double blocks_variance;
    uint32_t thread;
    uint32_t stack;
    uint32_t heap;
    uint32_t effects; /* enum heap_effect. */
    /* The heap's peak_count on arrival: the change is part of the peak if that has since risen. */
    uint32_t peaks_before;
};

/* One process's live blocks, from a checkpoint until the next checkpoint or exec. */
struct heap {
    int64_t start_us;
    int64_t replaced_us; /* INT64_MAX if it never was. */
    int64_t peak_us;
    uint32_t peak_count;
    uint32_t process;
};

/* Merging keeps the highest. */
struct resident {
    int64_t time_us;
    int64_t bytes;
    uint32_t process;
};

/* Resident bytes, and the parts of them whose owner is known. Merging keeps the latest. */
struct footprint {
    int64_t time_us;
    int64_t resident_bytes;
    int64_t allocator_bytes; /* Live blocks included. */
    int64_t mapped_bytes;    /* The program's own anonymous mappings. */
    int64_t shim_bytes;
    int64_t anonymous_bytes; /* Of resident_bytes; 0 if the shim did not say. */
    uint32_t process;
};

struct grain {
    int shift;        /* Times are merged within 2^shift microseconds; 0 before any merge. */
    size_t merge_at;  /* The length that sets off the next merge; 0 for the usual one. */
    bool is_timeless; /* Nothing will read the times, so the first merge keeps only the cuts. */
    /* The rest is merger.h's. */
    bool merges_on_arrival;
    struct merge_slot *slots;
    size_t slot_count;
    size_t indexed_count;
};

enum { TIMELINE_MOST_CUTS = 3 };

struct timeline {
    ARRAY(struct sample) samples;
    ARRAY(struct heap_change) heap_changes;
    ARRAY(struct heap) heaps;
    ARRAY(struct resident) residents;
    ARRAY(struct footprint) footprints;
    struct grain sample_grain;
    struct grain heap_grain;
    struct grain resident_grain;
    struct grain footprint_grain;
    int64_t cuts_us[TIMELINE_MOST_CUTS];
    size_t cut_count;
};

/* Works them out from its other amounts, which is right if its blocks were of one size and rate. */
void heap_change_set_variances(struct heap_change *change);

/* Adds a multiple of the amounts, variances included. */
void heap_change_add(struct heap_change *sum, const struct heap_change *more, int sign);

/* For a sum from which frees were taken. They cancel their blocks' variance only roughly. */
void heap_change_settle_variances(struct heap_change *sum);

/* 1 if it adds to what is live, -1 if it takes away, and otherwise 0. */
static inline int heap_change_sign(const struct heap_change *change)
{
    return ((change->effects & HEAP_ADDS) != 0) - ((change->effects & HEAP_REMOVES) != 0);
}

static inline bool timeline_is_before_peak(const struct timeline *timeline,
                                           const struct heap_change *change)
{
    return change->peaks_before < timeline->heaps.items[change->heap].peak_count;
}

/* Keeps the samples and heap changes of one range exact, however coarse the grain gets. Call it
 * before adding any. An open end is INT64_MIN or INT64_MAX. */
void timeline_cut_at(struct timeline *timeline, int64_t from_us, int64_t to_us);

/* How far entries of one of its grains may have moved across the time; 0 if none has. */
int64_t timeline_blur_us(const struct timeline *timeline, const struct grain *grain,
                         int64_t time_us);

/* The time as a heap change would hold it. */
int64_t timeline_heap_time_us(const struct timeline *timeline, int64_t time_us);

void timeline_add_sample(struct timeline *timeline, const struct sample *sample);
void timeline_add_heap_change(struct timeline *timeline, const struct heap_change *change);
void timeline_add_resident(struct timeline *timeline, const struct resident *resident);
void timeline_add_footprint(struct timeline *timeline, const struct footprint *footprint);
void timeline_free(struct timeline *timeline);

#endif
