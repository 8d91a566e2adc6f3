/* Each type's totals, by set of labels and by bucket of time: all that a chart needs. */
#ifndef PROF_STORE_TOTALS_H
#define PROF_STORE_TOTALS_H

#include "recording/cursor.h"
#include "recording/encoder.h"
#include "store/labels.h"

/* The order is stored. The last three are in bytes or blocks, times the seconds they were live. */
enum total_column {
    TOTAL_CPU,
    TOTAL_WALL,
    TOTAL_OFFCPU,
    TOTAL_ALLOC,
    TOTAL_ALLOC_COUNT,
    TOTAL_LIVE,
    TOTAL_LIVE_COUNT,
    TOTAL_MAPPED,
    TOTAL_COLUMNS
};

struct total {
    const char *labels; /* Interned in its table. */
    int64_t start_us;
    int64_t grain_us;
    double values[TOTAL_COLUMNS];
};

/* Starts as all zeros but for grain_us. With a grain of 0, what is added is kept as it comes. */
struct totals {
    int64_t grain_us;
    ARRAY(struct total) cells;
    struct names names;
    struct map index;
};

/* TOTAL_COLUMNS for a type that has none. */
enum total_column totals_column(enum type_id type);

/* For a journal's profile, as store_file_read() leaves it. */
void totals_add_profile(struct totals *totals, const struct profile *profile);

/* Writes the cells as records of that kind, after which no more can be added. */
void totals_write(struct totals *totals, struct encoder *out, uint32_t kind);

/* Adds one such record, if its labels pass the selection; NULL passes all. */
void totals_read(struct totals *totals, struct cursor *in, const struct store_selection *selection);

void totals_free(struct totals *totals);

#endif
