/* Picks the frame of a stack that its user can do something about. */
#ifndef PROF_ANALYSIS_BLAME_H
#define PROF_ANALYSIS_BLAME_H

#include "profile/code.h"

struct blame {
    uint32_t frame;
    uint32_t stack;  /* The one whose innermost location holds the frame; 0 if it is a runtime's. */
    uint32_t via;    /* The passed-over function that it called, or 0. */
    uint32_t caller; /* The nearest named function of the user's that called it, or 0. */
    uint32_t unnamed; /* The function with no name that the frame stands in for, or 0. */
    bool calls_package;
};

struct blamer;

/* For allocations, wrappers such as xmalloc are passed over too. Borrows the code. */
struct blamer *blamer_new(const struct code *code, bool is_allocation);

/* The same, but it also passes over installed packages and code with no name. A leak's verdict
 * needs the very place that allocated, wherever that is. */
struct blamer *blamer_new_for_summary(const struct code *code, bool is_allocation);
void blamer_free(struct blamer *blamer);

struct blame blamer_find(struct blamer *blamer, uint32_t stack);

#endif
