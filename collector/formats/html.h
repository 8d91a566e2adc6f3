/* The page: one offline HTML file that holds the viewer and every type of the profile. */
#ifndef PROF_FORMATS_HTML_H
#define PROF_FORMATS_HTML_H

#include "formats/format.h"
#include "formats/page_pack.h"

bool html_write(FILE *out, const struct report *report, struct error *error);

/* Makes the viewer open with the query's --reverse and --min-percent. */
void html_set_opening(struct page_pack *pack, const struct query *query);

/* The viewer around its data. The timeline may be NULL. */
bool html_write_packs(FILE *out, const char *title, struct page_pack *pack,
                      struct page_pack *timeline, struct error *error);

#endif
