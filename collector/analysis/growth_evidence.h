/* The figures that a growth verdict rests on. Private to growth.c. */
#ifndef PROF_ANALYSIS_GROWTH_EVIDENCE_H
#define PROF_ANALYSIS_GROWTH_EVIDENCE_H

#include "analysis/growth.h"

enum { QUARTERS = 4, AGE_BINS = 2 * QUARTERS, ENOUGH_SAMPLES = 12 };

struct evidence {
    const struct period *period;
    const struct history *history;
    double period_us;
    double life_us;
    /* Of what is live at the end. */
    double bytes;
    double blocks;
    double samples;
    double variance;
    double block_bytes; /* The size of the block that a typical byte is in. */
    double new_bytes;   /* Born in the period. */
    double new_variance;
    double new_arrival_variance; /* From the luck of when blocks come, even if all are seen. */
    double by_birth[AGE_BINS];   /* Over the program's life. */
    double birth_span_us;
    double quiet_us; /* Since the last birth. */
    /* Of the levels. */
    double growth;
    double growth_variance;
    double steady_variance; /* What the growth would vary by if the site were steady. */
    double entry_growth;    /* Of the small blocks beside a table that was enlarged; else 0. */
    double entry_variance;
    double drawdown;
    double largest_step;
    int rises;
};

/* Takes the arguments of growth_judge(), and borrows the first two. */
struct evidence evidence_weigh(const struct period *period, const struct history *history,
                               const struct heap_change *live, size_t live_count);

#endif
