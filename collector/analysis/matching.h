/* The name by which a function is known on both sides of a comparison, whatever a rebuild, a
 * renamed binary or another run did to it. */
#ifndef PROF_ANALYSIS_MATCHING_H
#define PROF_ANALYSIS_MATCHING_H

#include "analysis/comparison.h"

/* Ends the one name that all the unnamed code of a rebuilt binary gets. */
#define MATCHING_ANY_ADDRESS "+0x…"

struct matching;

/* Borrows the profiles. */
struct matching *matching_new(const struct comparand pair[SIDES]);
void matching_free(struct matching *matching);

/* Borrowed until the next call. */
const char *matching_name(struct matching *matching, enum side side,
                          const struct function *function);

/* The variant that it has on both sides. NULL if all functions of its name must count as one,
 * because it is not clear which became which. Borrowed from the matching. */
const char *matching_variant(struct matching *matching, enum side side,
                             const struct function *function);

#endif
