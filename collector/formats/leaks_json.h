/* Leak verdicts for scripts. */
#ifndef PROF_FORMATS_LEAKS_JSON_H
#define PROF_FORMATS_LEAKS_JSON_H

#include <jansson.h>

#include "analysis/leaks.h"
#include "formats/format.h"

/* Includes the warnings. The leaks are those of the report's profile and query. */
void leaks_json_write(FILE *out, const struct report *report, const struct leaks *leaks);

/* Sets `totals`: the sites and bytes of each verdict. */
void leaks_json_put_totals(json_t *root, const struct leaks *leaks);

#endif
