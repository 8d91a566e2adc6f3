/* The costs that a query picks from a profile, summed by thread, stack and wait.
 * Every view of a profile starts from this, so they all agree. */
#ifndef PROF_ANALYSIS_SELECT_H
#define PROF_ANALYSIS_SELECT_H

#include "analysis/cost.h"
#include "analysis/groundwork.h"
#include "analysis/query.h"
#include "profile/profile.h"

struct selection {
    enum type_id type;
    ARRAY(struct selected) entries;
    struct cost total;
};

struct selection *selection_new(const struct profile *profile, const struct query *query);

/* The same, for a caller that wants several types. */
struct selection *selection_new_from(const struct profile *profile, const struct query *query,
                                     const struct groundwork *groundwork);
void selection_free(struct selection *selection);

/* One standard deviation of a part of a total, in the type's unit; 0 when it is exact. */
double selection_error(enum type_id type, const struct cost *part, const struct cost *total);

/* Whether each of the profile's threads passes the query. The caller frees it. */
bool *selection_threads(const struct profile *profile, const struct query *query);

/* The same for each process: whether any of its threads does. */
bool *selection_processes(const struct profile *profile, const struct query *query);

/* By heap: whether its peak is the highest of its process's. The caller frees it. */
bool *selection_highest_heaps(const struct profile *profile);

#endif
