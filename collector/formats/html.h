/* The page: one offline HTML file that holds the viewer and every type of the profile. */
#ifndef PROF_FORMATS_HTML_H
#define PROF_FORMATS_HTML_H

#include "formats/format.h"

bool html_write(FILE *out, const struct report *report, struct error *error);

#endif
