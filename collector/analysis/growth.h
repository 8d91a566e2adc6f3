/* Whether the live bytes of one call site are rising, from their history and their ages.
 * Only arithmetic: it knows nothing of stacks or scans. */
#ifndef PROF_ANALYSIS_GROWTH_H
#define PROF_ANALYSIS_GROWTH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "profile/timeline.h"

/* Gravest first. */
enum verdict { VERDICT_LOST, VERDICT_GROWING, VERDICT_UNSURE, VERDICT_STEADY, VERDICT_COUNT };

/* "lost", "growing", "unsure", "steady". */
extern const char *const verdict_names[VERDICT_COUNT];

enum {
    GROWTH_SEGMENTS = 12,
    GROWTH_POINTS = GROWTH_SEGMENTS + 1,
    GROWTH_MIN_PERIOD_US = 1500000 /* A shorter one shows no trend. */
};

/* The time for which one process was observed. */
struct period {
    int64_t program_start_us;
    int64_t start_us;
    int64_t end_us;
    double old_interval_bytes; /* Mean bytes between samples, for blocks live at the start. */
    bool has_exited;           /* At its end. */
};

/* A site's estimated bytes over a period. */
struct history {
    double levels[GROWTH_POINTS]; /* Live, at each end of each segment. */
    double start_variance;
    double start_blocks;
    double born_bytes; /* In the period, as are the rest. */
    double freed_bytes;
    double freed_variance;
    double old_freed_bytes; /* Those that were born before it. */
    double reweighed_bytes; /* Freed only in name, and presented again with a new weight. */
};

struct judgement {
    enum verdict verdict;
    const char *reason; /* A static phrase. */
    double rate;        /* Bytes a second; 0 if the period is too short to tell. */
    double rate_variance;
    bool has_trend;   /* The rate is more than noise. */
    int64_t watch_us; /* For an unsure verdict: how much longer would settle it. */
};

/* `live` is what is live at the period's end, oldest first. Never gives VERDICT_LOST. */
struct judgement growth_judge(const struct period *period, const struct history *history,
                              const struct heap_change *live, size_t live_count);

int64_t period_point_us(const struct period *period, size_t point);

/* The first point that is not before the time; GROWTH_POINTS if there is none. */
size_t period_point_at(const struct period *period, int64_t time_us);

#endif
