/* A stretch of addresses, up to but not including its end. All zeroes is an empty one. */
#ifndef PROF_BASE_RANGE_H
#define PROF_BASE_RANGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

struct address_range {
    uintptr_t start;
    uintptr_t end;
};

PROF_INLINE bool range_holds(struct address_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

PROF_INLINE bool range_holds_all(struct address_range range, uintptr_t address, size_t size_bytes)
{
    return range_holds(range, address) && range.end - address >= size_bytes;
}

#endif
