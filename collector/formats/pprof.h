/* pprof's protocol buffer, for a file or for a request. */
#ifndef PROF_FORMATS_PPROF_H
#define PROF_FORMATS_PPROF_H

#include "formats/format.h"
#include "formats/pprof_rows.h"

struct pprof_label {
    const char *key;
    const char *value;
};

struct pprof_labels {
    ARRAY(struct pprof_label) list;
};

struct pprof_options {
    /* A column for each; one to four. Readers show the query's type first, if it is among them. */
    const enum type_id *types;
    size_t type_count;
    bool has_sample_counts; /* Starts with a column samples/count, for the first type. */
    bool has_thread_labels; /* Without them, threads that share a stack share a sample. */
    bool is_snapshot;       /* The duration is 0, since any other marks a delta. */
    bool is_gzipped;
    size_t max_depth;                      /* In frames; 0 for no limit. */
    const struct pprof_labels *label_sets; /* In place of spans and tags; or NULL. */
};

/* What a file of the type holds. The options borrow the type. */
struct pprof_options pprof_options_for(const enum type_id *type);

/* Adds the encoded profile to `out`. The groundwork must cover every type in the options. */
bool pprof_encode(struct text *out, const struct profile *profile, const struct query *query,
                  const struct groundwork *groundwork, const struct pprof_options *options,
                  struct error *error);

/* The two halves of pprof_encode(), for a caller that changes the rows in between. */
struct pprof_rows pprof_gather(const struct profile *profile, const struct query *query,
                               const struct groundwork *groundwork,
                               const struct pprof_options *options);
void pprof_encode_rows(struct text *plain, const struct profile *profile, const struct query *query,
                       const struct pprof_rows *rows, const struct pprof_options *options);

bool pprof_write(FILE *out, const struct report *report, struct error *error);

#endif
