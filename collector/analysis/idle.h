/* Finds the threads that only stood by, such as a pool with no work. Left in, their waiting would
 * outweigh everything that the program did. */
#ifndef PROF_ANALYSIS_IDLE_H
#define PROF_ANALYSIS_IDLE_H

#include "analysis/select.h"

/* From a selection of wall time, gives a flag for each thread. It never marks them all.
 * The caller frees it. */
bool *idle_threads(const struct profile *profile, const struct selection *wall);

#endif
