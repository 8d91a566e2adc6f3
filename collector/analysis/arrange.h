/* Applies the flags that lay stacks out: --lines, --reverse, most groupings and --min-percent.
 * They come after the findings, which are about the stacks as they ran. */
#ifndef PROF_ANALYSIS_ARRANGE_H
#define PROF_ANALYSIS_ARRANGE_H

#include "analysis/findings.h"

enum arrangement {
    ARRANGE_TABLES, /* Lines are rows with one name. A table has no direction, and hides its own
                       rows. */
    ARRANGE_PAGE,   /* Lines are in the names. The page reverses and hides by itself. */
    ARRANGE_STACKS  /* Everything is done to the stacks, for the query's type alone. */
};

/* Call it once. It brings the findings' selection up to date. */
void arrange_apply(struct profile *profile, const struct query *asked, struct findings *findings,
                   enum arrangement arrangement);

#endif
