/* The text format: the summary, or the sites and functions of the type that was asked for. */
#ifndef PROF_FORMATS_PLAIN_H
#define PROF_FORMATS_PLAIN_H

#include "formats/format.h"

bool plain_write(FILE *out, const struct report *report, struct error *error);

#endif
