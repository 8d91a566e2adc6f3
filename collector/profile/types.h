/* What a profile can be asked to measure. */
#ifndef PROF_PROFILE_TYPES_H
#define PROF_PROFILE_TYPES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/units.h"

enum type_id {
    TYPE_CPU,
    TYPE_WALL,
    TYPE_OFFCPU,
    TYPE_ALLOC,
    TYPE_ALLOC_COUNT,
    TYPE_LIVE,
    TYPE_LIVE_COUNT,
    TYPE_PEAK,
    TYPE_LOST,
    TYPE_GROWING,
    TYPE_MAPPED,
    TYPE_SHORT_LIVED,
    /* The rest come only from other tools' profiles. */
    TYPE_SAMPLES,
    TYPE_EVENTS,
    TYPE_EVENTS_2,
    TYPE_EVENTS_3,
    TYPE_EVENTS_4,
    TYPE_COUNT
};

struct type {
    const char *name;  /* "alloc-count". */
    const char *title; /* "Allocations". */
    const char *meaning;
    enum unit unit;
    uint32_t sample_kinds; /* The samples that count (enum sample_kind); 0 for a heap type. */
    bool is_live;
    bool is_optional; /* Often empty, and then left off the page. */
};

extern const struct type type_table[TYPE_COUNT];

struct profile;

/* Whether any process had the sampler on that the type needs. */
bool type_is_sampled(const struct type *type, const struct profile *profile);

#endif
