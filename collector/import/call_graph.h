/* Likely stacks, from costs that are known only by function and by call.
 * Each line's own cost is kept exactly. A function's cost is shared among its callers in proportion
 * to their calls' costs, whoever called them in turn. */
#ifndef PROF_IMPORT_CALL_GRAPH_H
#define PROF_IMPORT_CALL_GRAPH_H

#include "import/importer.h"

#define NO_CALLEE UINT32_MAX

/* What one line of a function cost by itself, or in its calls of one callee. */
struct graph_cost {
    uint32_t function; /* Functions are numbered from 0. */
    uint32_t callee;
    uint32_t location; /* The line, in the profile. */
    double amount;
};

/* Adds the stacks as costs of the type. `scale` turns an amount into the type's unit. Reorders the
 * costs, which must all be above 0. */
void call_graph_unfold(struct importer *importer, enum type_id type, double scale,
                       struct graph_cost *costs, size_t count, size_t function_count);

#endif
