/* Finds the time that threads only stood by, as a pool with no work does. Left in, that waiting
 * would outweigh everything that the program did. */
#ifndef PROF_ANALYSIS_IDLE_H
#define PROF_ANALYSIS_IDLE_H

#include "analysis/select.h"

struct idleness {
    bool *is_idle;    /* By thread: it stood by throughout. It never marks them all. */
    struct map rests; /* The other threads, each with a stack in which it waited for work. */
};

/* From a selection of wall time. */
struct idleness idleness_find(const struct profile *profile, const struct selection *wall);
void idleness_free(struct idleness *idleness);

/* Only its `is_idle`, which the caller frees. */
bool *idle_threads(const struct profile *profile, const struct selection *wall);

static inline bool idleness_is_rest(const struct idleness *idleness, const struct selected *entry)
{
    return map_get(&idleness->rests, entry->thread, entry->stack) != MAP_ABSENT;
}

#endif
