/* Sets each process's live heap beside its resident memory. Private to the leak analysis. */
#ifndef PROF_ANALYSIS_LEAK_MEMORY_H
#define PROF_ANALYSIS_LEAK_MEMORY_H

#include "analysis/leaks.h"

/* Fills in the resident bytes and the swelling of the leaks' processes. */
void leak_memory_add(struct leaks *leaks, const struct profile *profile);

#endif
