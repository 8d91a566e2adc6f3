/* Folded stacks: names from the root, joined by semicolons, then a space and a whole weight. */
#ifndef PROF_FORMATS_FOLDED_H
#define PROF_FORMATS_FOLDED_H

#include "formats/format.h"

/* Adds a name as a folded line can hold it. */
void folded_add_name(struct text *line, const char *name);

bool folded_write(FILE *out, const struct report *report, struct error *error);

#endif
