/* Divides the cost of one place among the callers that tell its uses apart. Those are seldom the
 * nearest, since a program's common way to wait has wrappers of its own. */
#ifndef PROF_ANALYSIS_BRANCHES_H
#define PROF_ANALYSIS_BRANCHES_H

#include "analysis/frame_walk.h"

struct branch {
    struct walk walk; /* Set it to the place. It is moved outwards. */
    int64_t weight;
    size_t owner;    /* For the caller to know it by. */
    uint32_t caller; /* The result: a function, or 0 if none sets it apart. */
};

/* Reorders them. A part that weighs at least min_split_weight is divided further. */
void branches_find(const struct code *code, struct branch *branches, size_t count,
                   int64_t min_split_weight);

#endif
