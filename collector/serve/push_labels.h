/* Turns spans and tags into labels that Pyroscope takes, and keeps their combinations, each of
 * which is a series there, within a budget. */
#ifndef PROF_SERVE_PUSH_LABELS_H
#define PROF_SERVE_PUSH_LABELS_H

#include "base/names.h"
#include "formats/pprof.h"

struct push_series {
    uint64_t hash;
    int64_t used_us;
};

/* The series in use. Set max_count, and leave the rest zero. */
struct push_budget {
    size_t max_count;
    ARRAY(struct push_series) series;
    struct map index;
    int64_t now_us;
};

/* The labels of one kind of profile. Set the first three, and leave the rest zero. */
struct push_labeller {
    const struct profile *profile;
    const char *kind; /* Pyroscope's name for it. */
    struct push_budget *budget;
    ARRAY(struct pprof_labels) sets; /* Each once. Set 0 is empty. */
    struct map set_index;
    struct names names;
};

/* Indices of sets. */
struct push_labelling {
    uint32_t request; /* The kind, the service, the host, and the tags of the process. */
    uint32_t sample;  /* The span, and the tags of the thread. */
    uint32_t traced;  /* Those, and the trace. */
    bool has_lost_labels;
};

/* Frees the places of series that have long been unused. Call it before each interval. */
void push_budget_advance(struct push_budget *budget, int64_t now_us);
void push_budget_free(struct push_budget *budget);

struct push_labelling push_labeller_label(struct push_labeller *labeller, uint32_t thread);
void push_labeller_free(struct push_labeller *labeller);

#endif
