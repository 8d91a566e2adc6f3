/* What is costly to work out, and the same for every type of one query.
 * It lasts only until the profile next changes. */
#ifndef PROF_ANALYSIS_GROUNDWORK_H
#define PROF_ANALYSIS_GROUNDWORK_H

#include "analysis/query.h"
#include "profile/profile.h"

/* A number for each pair of thread and stack that the heap's changes come from, so that a pass over
 * the changes needs an array and not a hash table. */
struct origins {
    uint32_t *by_change; /* From 0. */
    uint32_t count;
};

struct groundwork {
    struct origins origins;
    struct leaks *leaks;
};

struct groundwork groundwork_for_all_types(const struct profile *profile,
                                           const struct query *query);

/* Only the part that the query's own type needs. */
struct groundwork groundwork_for_one_type(const struct profile *profile, const struct query *query);

void groundwork_free(struct groundwork *groundwork);

#endif
