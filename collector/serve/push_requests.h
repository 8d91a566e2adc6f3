/* The bodies of the requests that carry an interval to Pyroscope: one profile in each, for one
 * kind and one set of process tags, and each within the server's limits. */
#ifndef PROF_SERVE_PUSH_REQUESTS_H
#define PROF_SERVE_PUSH_REQUESTS_H

#include "serve/push_labels.h"

struct push_request {
    struct text body;
    int64_t from_us; /* Unix time. */
    unsigned attempts;
};

/* All zeros is an empty one. */
struct push_requests {
    ARRAY(struct push_request) list;
    size_t coarsened_count;  /* Profiles that lost detail to fit. */
    size_t unlabelled_count; /* Profiles that lost labels. */
};

/* Adds to the list and the counts. The requests are dated by the profile's start and end. */
bool push_requests_add(struct push_requests *requests, const struct profile *profile,
                       struct push_budget *budget, struct error *error);

#endif
