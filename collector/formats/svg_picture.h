/* The part of the SVG that needs no script: a heading, the warnings and the frames. */
#ifndef PROF_FORMATS_SVG_PICTURE_H
#define PROF_FORMATS_SVG_PICTURE_H

#include "analysis/fold.h"
#include "formats/format.h"

/* Opens the svg element, which the caller closes. */
void svg_picture_write(FILE *out, const struct report *report, const struct fold *fold);

#endif
