/* A report for scripts. docs/reference.md lists its keys. */
#ifndef PROF_FORMATS_JSON_H
#define PROF_FORMATS_JSON_H

#include "formats/format.h"

bool json_write(FILE *out, const struct report *report, struct error *error);

#endif
