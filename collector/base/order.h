/* Sorting in linear time, by fields that are small indices. An order lists the positions of an
 * array's items, which do not move. */
#ifndef PROF_BASE_ORDER_H
#define PROF_BASE_ORDER_H

#include <stddef.h>
#include <stdint.h>

/* 0, 1, 2 and so on. The caller frees it. */
uint32_t *order_new(size_t count);

/* Replaces the order with one sorted by a uint32_t field that is below key_count. Ties keep their
 * order, so sort by the least significant field first. */
#define order_by_field(order, count, items, field, key_count)                                      \
    ((count) ? order_by_key(order, count, &(items)->field, sizeof *(items), key_count) : (void)0)

void order_by_key(uint32_t **order, size_t count, const uint32_t *first_key, size_t item_bytes,
                  size_t key_count);

#endif
