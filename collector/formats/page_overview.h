/* The words of a page or an SVG: what ran, the warnings, and what each type is. */
#ifndef PROF_FORMATS_PAGE_OVERVIEW_H
#define PROF_FORMATS_PAGE_OVERVIEW_H

#include "formats/format.h"
#include "formats/page_code.h"

/* Sets the manifest's `run`, `warnings` and `types`. With `all_types` false, they cover only the
 * query's type, and list no sites; with it true, `leaks` and `jobs` are set too. Each type's
 * `table` of costs is the caller's to add. */
void page_overview_add(struct page_pack *pack, struct page_code *tables,
                       const struct report *report, bool all_types);

/* The table for the costs of one type. Its columns are thread, stack, wait, weight, samples and
 * variance. */
struct page_table *page_costs_table(struct page_pack *pack, enum type_id type);

bool page_overview_has_tab(const struct report *report, enum type_id type);

#endif
