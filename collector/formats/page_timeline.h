/* When each cost happened: samples, heap changes and resident memory, in order of time.
 * It is a pack of its own, so that its size never delays the first graph. */
#ifndef PROF_FORMATS_PAGE_TIMELINE_H
#define PROF_FORMATS_PAGE_TIMELINE_H

#include "formats/page_threads.h"

/* Its rows refer to the tables that `threads` fills, so write that pack afterwards. */
struct page_pack *page_timeline_new(struct page_threads *threads, const struct report *report);

#endif
