/* Applies the flags that drop stacks and rewrite frames, as the page's filters do.
 * docs/queries.md gives the rules. */
#ifndef PROF_ANALYSIS_RESTACK_H
#define PROF_ANALYSIS_RESTACK_H

#include "analysis/query.h"
#include "profile/profile.h"

/* Call it once, when the symbols are resolved and before any finding is made. */
bool restack_apply(struct profile *profile, const struct query *query, struct error *error);

#endif
