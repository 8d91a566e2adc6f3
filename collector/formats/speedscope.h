/* Speedscope's own JSON: a profile for each thread, with its samples in order of time. */
#ifndef PROF_FORMATS_SPEEDSCOPE_H
#define PROF_FORMATS_SPEEDSCOPE_H

#include "formats/format.h"

bool speedscope_write(FILE *out, const struct report *report, struct error *error);

#endif
