/* Leak verdicts as one screen of text. */
#ifndef PROF_FORMATS_LEAKS_TEXT_H
#define PROF_FORMATS_LEAKS_TEXT_H

#include "analysis/leaks.h"
#include "formats/format.h"

/* Includes the warnings. The leaks are those of the report's profile and query. */
void leaks_text_write(FILE *out, const struct report *report, const struct leaks *leaks);

#endif
