/* Picks the frame of a stack that its user can do something about. */
#ifndef PROF_ANALYSIS_BLAME_H
#define PROF_ANALYSIS_BLAME_H

#include "profile/code.h"

struct blame {
    uint32_t frame;
    uint32_t via;    /* The passed-over function that it called, or 0. */
    uint32_t caller; /* The nearest named function of the user's that called it, or 0. */
};

struct blamer;

/* For allocations, wrappers such as xmalloc are passed over too. Borrows the code. */
struct blamer *blamer_new(const struct code *code, bool is_allocation);
void blamer_free(struct blamer *blamer);

struct blame blamer_find(struct blamer *blamer, uint32_t stack);

#endif
