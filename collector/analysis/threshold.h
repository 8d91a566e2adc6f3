/* --min-percent: hides the frames of a call tree whose totals are too small to matter. */
#ifndef PROF_ANALYSIS_THRESHOLD_H
#define PROF_ANALYSIS_THRESHOLD_H

#include "analysis/groundwork.h"

bool threshold_hides(const struct query *query, int64_t weight, int64_t whole);

/* Cuts each stack of the query's type before its first small frame, so its cost goes to the
 * caller. No other change to what is shown can follow it. */
void threshold_apply(struct profile *profile, const struct query *query,
                     const struct groundwork *groundwork);

#endif
