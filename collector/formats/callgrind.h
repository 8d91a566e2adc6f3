/* Callgrind's text: the cost of each line, and of each call from one function to another. */
#ifndef PROF_FORMATS_CALLGRIND_H
#define PROF_FORMATS_CALLGRIND_H

#include "formats/format.h"

bool callgrind_write(FILE *out, const struct report *report, struct error *error);

#endif
