/* A table of a call tree's functions, each with a cost and its share. */
#ifndef PROF_FORMATS_CALLS_TABLE_H
#define PROF_FORMATS_CALLS_TABLE_H

#include "analysis/fold.h"
#include "formats/report.h"
#include "formats/table.h"

/* How many functions get a table, or a chain, of their own. */
enum { USUAL_MATCHES = 5 };

struct calls_table {
    const struct report *report;
    const struct fold *fold;
    struct table table;
};

/* Borrows the report and the fold. End it with table_finish(). */
struct calls_table calls_table_start(const struct report *report, const struct fold *fold,
                                     const char *amount, const char *heading);

/* `lead` comes before the function's name. */
void calls_table_add(struct calls_table *calls, const char *lead, uint32_t index, int64_t weight);

#endif
