/* Leak verdicts for scripts. */
#ifndef PROF_FORMATS_LEAKS_JSON_H
#define PROF_FORMATS_LEAKS_JSON_H

#include "analysis/leaks.h"
#include "formats/format.h"

/* Includes the warnings. The leaks are those of the report's profile and query. */
void leaks_json_write(FILE *out, const struct report *report, const struct leaks *leaks);

#endif
