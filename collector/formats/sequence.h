/* A selection's costs thread by thread, and in order of time within a thread. The steps add up to
 * exactly its weights. In a heap type, which has no samples of time, each stack is one step. */
#ifndef PROF_FORMATS_SEQUENCE_H
#define PROF_FORMATS_SEQUENCE_H

#include "analysis/select.h"

struct step {
    int64_t start_us;
    int64_t weight; /* Above 0. */
    uint32_t thread;
    uint32_t entry; /* One of the selection's that has its thread and stack. */
    size_t arrival; /* Breaks ties in time. */
};

struct sequence {
    ARRAY(struct step) steps;
};

/* The selection must be the query's. The caller frees the steps. */
struct sequence sequence_of(const struct profile *profile, const struct query *query,
                            const struct selection *selection);

#endif
