/* Turns each process's census into rows, and merges those of the same site and verdict.
 * Private to the leak analysis. */
#ifndef PROF_ANALYSIS_LEAK_SITES_H
#define PROF_ANALYSIS_LEAK_SITES_H

#include "analysis/census.h"
#include "analysis/leaks.h"

/* Starts as all zeros but for `leaks` and `born_from_us`. */
struct leak_merger {
    struct leaks *leaks;
    bool is_native_only;
    int64_t born_from_us; /* Older blocks bear on verdicts, but are not counted. */
    struct map sites_by_place;
    ARRAY(int64_t) largest_shares; /* By site: the most bytes that one process gave it. */
};

/* Adds a judged census's sites and stacks to the leaks. */
void leak_merger_add(struct leak_merger *merger, const struct census *census);

/* Puts the sites in order, and frees the merger's own tables. */
void leak_merger_finish(struct leak_merger *merger);

#endif
