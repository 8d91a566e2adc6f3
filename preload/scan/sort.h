/* Sorts by address in place, with no memory but a little stack. */
#ifndef PROF_SCAN_SORT_H
#define PROF_SCAN_SORT_H

#include <stddef.h>

enum { SORT_ITEM_BYTES = 16, SORT_ADDRESS_BITS = 48 };

/* Each item is SORT_ITEM_BYTES long, and its first SORT_ADDRESS_BITS are an address. */
void sort_by_address(void *items, size_t count);

#endif
