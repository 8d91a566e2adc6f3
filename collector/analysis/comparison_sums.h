/* Sums a comparison's entries by frame and by function, for comparison_finish(). */
#ifndef PROF_ANALYSIS_COMPARISON_SUMS_H
#define PROF_ANALYSIS_COMPARISON_SUMS_H

#include "analysis/comparison.h"

/* Fills in by_node and by_function. The scales must have been chosen. */
void comparison_sum_pairs(struct comparison *comparison);

/* One side's cost over all pairs, scaled. */
double comparison_scaled(const struct comparison *comparison, const struct tally *tally,
                         enum side side);

#endif
