/* What every answer is a sum of. */
#ifndef PROF_ANALYSIS_COST_H
#define PROF_ANALYSIS_COST_H

#include <stdint.h>

/* In the unit of the query's type. */
struct cost {
    int64_t weight;
    int64_t samples;
    double variance; /* Adds up as weights do; selection_error() turns it into an error. */
};

struct selected {
    uint32_t thread;
    uint32_t stack;
    uint32_t wait;
    struct cost cost; /* Its weight is above 0. */
};

static inline void cost_add(struct cost *sum, const struct cost *more)
{
    sum->weight += more->weight;
    sum->samples += more->samples;
    sum->variance += more->variance;
}

#endif
