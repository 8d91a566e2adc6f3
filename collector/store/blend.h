/* Sums the store's files into one profile, whose clock is Unix time: for a query, or a slice.
 * A process that is in several files becomes one, with one heap: what was live in an earlier file
 * is freed where that file ends. Allocations and changes to what is live are separate entries. */
#ifndef PROF_STORE_BLEND_H
#define PROF_STORE_BLEND_H

#include "store/file.h"

enum { STORE_QUERY_ENTRIES = 1 << 20 };

struct blend {
    struct profile *profile;
    struct store_selection selection; /* Both of its ends are set. */
    struct map process_index;
    struct map thread_index;
    size_t real_thread_count;
    size_t condense_at;
};

/* The caller frees the profile, after blend_finish(). The matchers are borrowed. */
struct blend blend_start(const struct store_selection *selection);

/* Give it the newest file first. With `totals`, a journal's are added to them. */
enum store_outcome blend_add(struct blend *blend, const char *folder, const struct store_file *file,
                             struct totals *totals, struct error *error);

/* Blurs times, from one second up, until the samples fit, and the heap changes fit a quarter. */
void blend_finish(struct blend *blend, size_t most_entries);

/* In condense.c. As blend_finish() does; no total changes. */
void store_condense(struct profile *profile, size_t most_entries);

#endif
