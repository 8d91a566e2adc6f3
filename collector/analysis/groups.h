/* --group-by for what is not a process or a thread: puts stacks under roots that name their
 * origin, their spans or their value of a tag. */
#ifndef PROF_ANALYSIS_GROUPS_H
#define PROF_ANALYSIS_GROUPS_H

#include "analysis/groundwork.h"

/* Refuses a key that no tag of the profile has. */
bool groups_check(const struct profile *profile, const struct query *query, struct error *error);

/* For the query's type, or for all. Only a threshold can follow it. */
void groups_apply(struct profile *profile, const struct query *query,
                  const struct groundwork *groundwork, bool all_types);

#endif
