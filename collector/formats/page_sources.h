/* The source text that --embed-source puts in a page: the lines around those that have cost. */
#ifndef PROF_FORMATS_PAGE_SOURCES_H
#define PROF_FORMATS_PAGE_SOURCES_H

#include "formats/page_code.h"
#include "profile/profile.h"

/* Sets the manifest's `sources`, for the frames that `tables` holds by now. A file that is not
 * embedded is listed with the reason. */
void page_sources_add(struct page_pack *pack, const struct page_code *tables,
                      const struct profile *profile);

#endif
