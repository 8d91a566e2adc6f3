/* Numbers each pair of thread and stack that the heap's changes come from, so that a pass over the
 * changes needs an array and not a hash table. It lasts only until the timeline next changes. */
#ifndef PROF_ANALYSIS_ORIGINS_H
#define PROF_ANALYSIS_ORIGINS_H

#include "profile/profile.h"

struct origins {
    uint32_t *by_change; /* From 0. */
    uint32_t count;
};

struct origins origins_find(const struct profile *profile);
void origins_free(struct origins *origins);

#endif
