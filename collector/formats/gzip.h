/* Compression into the gzip format, in memory. */
#ifndef PROF_FORMATS_GZIP_H
#define PROF_FORMATS_GZIP_H

#include "base/error.h"
#include "base/text.h"

/* Adds a whole gzip file to `out`. */
bool gzip_add(struct text *out, const struct text *plain, struct error *error);

#endif
