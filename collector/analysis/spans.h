/* What each name of a span costs, with the spans inside it: the total that --span gives for that
 * name alone. The names are borrowed from the profile. */
#ifndef PROF_ANALYSIS_SPANS_H
#define PROF_ANALYSIS_SPANS_H

#include "analysis/select.h"

struct span_cost {
    const char *name;
    int64_t weights[TYPE_COUNT];
    int64_t runs; /* How often it was begun; 0 also where that was not recorded. */
};

/* Starts as all zeros. */
struct spans {
    ARRAY(struct span_cost) list;
    struct map by_name; /* Until the list is ranked. */
};

void spans_add(struct spans *spans, const struct profile *profile,
               const struct selection *selection);

/* Counts the runs that begin in the query's threads, labels and range of time. */
void spans_count_runs(struct spans *spans, const struct profile *profile,
                      const struct query *query);

/* By wall time, then CPU time, then bytes allocated. Nothing can be added afterwards. */
void spans_rank(struct spans *spans);

void spans_free(struct spans *spans);

#endif
