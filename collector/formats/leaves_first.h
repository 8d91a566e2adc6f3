/* The text that --reverse asks for. */
#ifndef PROF_FORMATS_LEAVES_FIRST_H
#define PROF_FORMATS_LEAVES_FIRST_H

#include "analysis/fold.h"
#include "formats/report.h"

/* The costliest leaves, each followed by its heaviest chain of callers. */
void leaves_first_write(FILE *out, const struct report *report, const struct fold *fold);

#endif
