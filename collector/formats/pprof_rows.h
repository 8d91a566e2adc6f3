/* The samples of a pprof profile before they are encoded, and how to make do with fewer. */
#ifndef PROF_FORMATS_PPROF_ROWS_H
#define PROF_FORMATS_PPROF_ROWS_H

#include <stdbool.h>

#include "base/array.h"
#include "base/map.h"

enum { PPROF_MAX_COLUMNS = 5 };

/* Of a stack. What is missing becomes "[truncated]". */
enum pprof_detail { PPROF_WHOLE_STACK, PPROF_ONLY_LEAF, PPROF_NO_STACK };

struct pprof_row {
    uint32_t thread; /* Any of those that it stands for. */
    uint32_t stack;
    uint32_t labels; /* An index into the options' label sets, if they have any. */
    enum pprof_detail detail;
    int64_t values[PPROF_MAX_COLUMNS];
};

/* All zeros is an empty one. */
struct pprof_rows {
    ARRAY(struct pprof_row) list;
    struct map index;
    bool is_in_nanoseconds[PPROF_MAX_COLUMNS]; /* For each of the options' types. */
};

/* No rows, in the same units. */
struct pprof_rows pprof_rows_like(const struct pprof_rows *model);

/* Adds its values to the row that has the key, or else adds the row. */
void pprof_rows_add(struct pprof_rows *rows, uint64_t wide_key, uint32_t narrow_key,
                    const struct pprof_row *row);

struct code;

/* At most max_count rows with the same totals. The heaviest stay whole, the next keep their leaf
 * and labels, and the rest become one row with label set 0. */
struct pprof_rows pprof_rows_coarsen(const struct pprof_rows *rows, const struct code *code,
                                     size_t max_count);

void pprof_rows_free(struct pprof_rows *rows);

#endif
