/* Folded stacks: names from the root, joined by semicolons, then a space and a whole weight. */
#ifndef PROF_FORMATS_FOLDED_H
#define PROF_FORMATS_FOLDED_H

#include "formats/format.h"

bool folded_write(FILE *out, const struct report *report, struct error *error);

#endif
