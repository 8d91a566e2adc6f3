/* The call tree as nested JSON: each node has a name, a value, its own part of that, and children.
 */
#ifndef PROF_FORMATS_TREE_H
#define PROF_FORMATS_TREE_H

#include "formats/format.h"

bool tree_write(FILE *out, const struct report *report, struct error *error);

#endif
