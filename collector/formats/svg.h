/* One type's flame graph as a self-contained SVG. It is complete as a picture, and where scripts
 * run it also zooms and searches. */
#ifndef PROF_FORMATS_SVG_H
#define PROF_FORMATS_SVG_H

#include "formats/format.h"
#include "formats/page_pack.h"
#include "formats/svg_picture.h"

bool svg_write(FILE *out, const struct report *report, struct error *error);

/* The picture, with the data and script that bring it to life. Frees the picture's lines. */
bool svg_write_picture(FILE *out, struct svg_picture *picture, struct page_pack *pack,
                       struct error *error);

#endif
