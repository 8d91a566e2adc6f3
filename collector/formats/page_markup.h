/* Text inside HTML or XML. */
#ifndef PROF_FORMATS_PAGE_MARKUP_H
#define PROF_FORMATS_PAGE_MARKUP_H

#include <stdio.h>

/* Writes clean text (base/text.h) so that it stays text, in an element or a quoted attribute. */
void page_markup_text(FILE *out, const char *text);

#endif
