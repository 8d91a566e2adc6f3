/*
 * Which pages of a range hold anything. For the helper thread only.
 * Reading the others would take time, and would make the kernel build page tables for them.
 */
#ifndef PROF_SCAN_PAGES_H
#define PROF_SCAN_PAGES_H

#include "base/range.h"

/* Returns false to end the walk. */
typedef bool pages_visitor(struct address_range run, void *context);

/* Visits the parts of a range that are in memory; with `or_swapped`, in swap too. False if the
 * visitor ended the walk. */
bool pages_walk(struct address_range range, bool or_swapped, pages_visitor *visit, void *context);

/* Visits the pages of a private mapping of a file that the process has changed. */
void pages_walk_written(struct address_range range, pages_visitor *visit, void *context);

uint64_t pages_resident_bytes(struct address_range range);

#endif
