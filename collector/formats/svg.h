/* One type's flame graph as a self-contained SVG. It is complete as a picture, and where scripts
 * run it also zooms and searches. */
#ifndef PROF_FORMATS_SVG_H
#define PROF_FORMATS_SVG_H

#include "formats/format.h"

bool svg_write(FILE *out, const struct report *report, struct error *error);

#endif
