/* Who calls a function, and what it calls. Stacks are cut at its outermost call, so that
 * recursion counts once, as in the page's sandwich. */
#ifndef PROF_ANALYSIS_NEIGHBOURS_H
#define PROF_ANALYSIS_NEIGHBOURS_H

#include "analysis/fold.h"

struct neighbour {
    uint32_t function; /* In the fold. As a caller, 0 is the root. */
    struct cost cost;
};

struct neighbour_list {
    ARRAY(struct neighbour) list; /* Costliest first. */
};

struct neighbours {
    uint32_t function;
    struct cost total;
    struct neighbour_list callers;
    struct neighbour_list callees;
};

struct neighbourhood {
    ARRAY(struct neighbours) matches; /* Costliest first. */
};

/* For the functions whose names match. Free it whether or not it succeeds. */
bool neighbourhood_find(struct neighbourhood *found, const struct fold *fold, const char *source,
                        struct error *error);
void neighbourhood_free(struct neighbourhood *found);

#endif
