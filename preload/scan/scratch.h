/*
 * Growing arrays that go back to the kernel when a scan is over. For the helper thread only.
 * A forked child does not inherit them.
 */
#ifndef PROF_SCAN_SCRATCH_H
#define PROF_SCAN_SCRATCH_H

#include "base/range.h"

/* All zeros is an empty one. New room is zeroed, and growing moves the items. */
struct scratch {
    void *items;
    size_t count;
    size_t capacity_bytes;
};

/* False when there is no memory. */
bool scratch_reserve(struct scratch *scratch, size_t size_bytes);

/* Room for one more item, or NULL. */
void *scratch_push(struct scratch *scratch, size_t item_bytes);

struct address_range scratch_range(const struct scratch *scratch);
void scratch_free(struct scratch *scratch);

#endif
