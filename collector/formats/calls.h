/* The view that --callers asks for, in text and JSON. */
#ifndef PROF_FORMATS_CALLS_H
#define PROF_FORMATS_CALLS_H

#include <jansson.h>

#include "analysis/fold.h"
#include "formats/format.h"

/* For each function that --callers matches, its callers and its callees. */
bool calls_write_neighbours(FILE *out, const struct report *report, const struct fold *fold,
                            struct error *error);
bool calls_put_neighbours(json_t *root, const struct report *report, const struct fold *fold,
                          struct error *error);

#endif
