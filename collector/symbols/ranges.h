/* A sorted list of address ranges, which may nest. All zeros is an empty one. */
#ifndef PROF_SYMBOLS_RANGES_H
#define PROF_SYMBOLS_RANGES_H

#include <stdint.h>

#include "base/array.h"

struct range {
    uint64_t start;
    uint64_t end;
    uint32_t item; /* An index that means something to the owner. */
    uint32_t rank; /* Among ranges with one start, the lowest wins. */
};

struct ranges {
    ARRAY(struct range) list;
};

void ranges_sort(struct ranges *ranges);

/* The innermost range that holds the address, or NULL. */
const struct range *ranges_find(const struct ranges *ranges, uint64_t address);

#endif
