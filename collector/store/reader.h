/* Questions about the store that `prof serve` fills.
 * A reader belongs to one thread at a time. It shares nothing with intake or other readers but the
 * files, works with no server running, and sees what arrived up to about 2 s ago. Keep one for
 * many calls: it remembers symbols. Times are microseconds of Unix time, and strings are clean
 * text. A *label* is `service`, or a key of PROF_TAGS. */
#ifndef PROF_STORE_READER_H
#define PROF_STORE_READER_H

#include "base/error.h"
#include "profile/profile.h"
#include "profile/types.h"

#define STORE_SERVICE_KEY "service"

enum { STORE_MAX_BUCKETS = 10000 };

struct store_reader;

/* The label must have this value. The empty value matches processes that lack the label. */
struct store_matcher {
    const char *key;
    const char *value;
};

/* The processes that pass every matcher, from from_us up to but not including to_us. */
struct store_selection {
    int64_t from_us; /* 0 for the first time held. */
    int64_t to_us;   /* 0 for the last. */
    const struct store_matcher *matchers;
    size_t matcher_count;
    bool wants_traces; /* Read the finest slices that are left, which is slower. */
};

struct store_extent {
    int64_t first_us; /* Both are 0 in an empty store. */
    int64_t last_us;
    int64_t complete_us; /* Nothing more is expected for earlier times. */
};

struct store_label {
    char *key;
    char *value;
};

/* Each pair once, sorted by key and then value. The services are the values of `service`. */
struct store_labels {
    ARRAY(struct store_label) pairs;
};

struct store_line {
    char *value;    /* Of the label that splits the series; empty if there is none. */
    double *totals; /* One for each bucket, in the type's unit. For a live type, the mean. */
};

/* Bucket i starts at from_us + i * step_us. Lines are sorted by value. */
struct store_series {
    int64_t from_us;
    int64_t step_us;
    size_t bucket_count;
    ARRAY(struct store_line) lines;
};

/* NULL if the folder is not a store that this version can read. */
struct store_reader *store_reader_open(const char *folder, struct error *error);
void store_reader_close(struct store_reader *reader);

bool store_read_extent(struct store_reader *reader, struct store_extent *extent,
                       struct error *error);

/* Free the result whether or not it succeeds. */
bool store_read_labels(struct store_reader *reader, const struct store_selection *selection,
                       struct store_labels *labels, struct error *error);
void store_labels_free(struct store_labels *labels);

/* True for cpu, wall, offcpu, alloc, alloc-count, live, live-count and mapped. */
bool store_has_series(enum type_id type);

/* `split_key` is a label, or NULL for one line. More than STORE_MAX_BUCKETS are refused. Free the
 * result whether or not it succeeds. */
bool store_read_series(struct store_reader *reader, const struct store_selection *selection,
                       enum type_id type, int64_t step_us, const char *split_key,
                       struct store_series *series, struct error *error);
void store_series_free(struct store_series *series);

/* The selection's cost and nothing else, with symbols resolved, so query it with no range. Its
 * clock is Unix time, and every label is a tag. What is live is all that was live at the range's
 * end, whenever it was allocated. If nothing matches, it has no processes but the blank one.
 * The caller frees it. NULL on failure. */
struct profile *store_read_profile(struct store_reader *reader,
                                   const struct store_selection *selection, struct error *error);

#endif
