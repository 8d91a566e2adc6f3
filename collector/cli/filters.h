/* Applies a query's flags about stacks and frames to a profile whose symbols are resolved. */
#ifndef PROF_CLI_FILTERS_H
#define PROF_CLI_FILTERS_H

#include "analysis/arrange.h"
#include "formats/format.h"

/* Before the findings are made. For a page or a summary, --map-frames sees every type. */
bool filters_apply(struct profile *profile, const struct query *query, enum arrangement arrangement,
                   struct error *error);

#endif
