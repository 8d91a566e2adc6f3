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
    /* What samples divide. For time it is what clocks measured, which is more than the total if the
     * query picks stacks, or labels that were not timed. */
    struct cost whole;
    double total_error;
    /* Any part of a sampled heap may have had blocks that no sample caught, even if those that it
     * shows were all recorded. So each figure is given the variance of one more sample, which this
     * is. The total's includes it, and the entries' do not. */
    double unseen_variance;
};

struct selection *selection_new(const struct profile *profile, const struct query *query);

/* The same, for a caller that wants several types. */
struct selection *selection_new_from(const struct profile *profile, const struct query *query,
                                     const struct groundwork *groundwork);
void selection_free(struct selection *selection);

/* One standard deviation of a part of a selection's whole, in the type's unit; 0 when exact. */
double selection_error(enum type_id type, const struct cost *part, const struct cost *whole);

/* A count is whole in every view, but an estimate has a fraction. This many 256ths are added to the
 * blocks of one thread and stack before the fraction is dropped. They are as good as random, so no
 * sum of counts is biased, and they are the same in every selection. */
uint32_t selection_dither(uint32_t thread, uint32_t stack);

/* Whether each of the profile's threads passes the query. The caller frees it. */
bool *selection_threads(const struct profile *profile, const struct query *query);

/* The same for each process: whether any of its threads does. */
bool *selection_processes(const struct profile *profile, const struct query *query);

#endif
