#include "base/order.h"

#include <stdlib.h>

#include "base/memory.h"

uint32_t *order_new(size_t count)
{
    uint32_t *order = memory_resize(NULL, count, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    return order;
}

void order_by_key(uint32_t **order, size_t count, const uint32_t *first_key, size_t item_bytes,
                  size_t key_count)
{
    /* The items may be large, so they are read only once, and in sequence. */
    uint32_t *keys = memory_resize(NULL, count, sizeof *keys);
    uint32_t *starts = memory_zeroed(key_count + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        keys[i] = first_key[i * (item_bytes / sizeof *first_key)];
        starts[keys[i] + 1]++;
    }
    for (size_t key = 1; key < key_count; key++)
        starts[key] += starts[key - 1];
    uint32_t *sorted = memory_resize(NULL, count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[starts[keys[(*order)[i]]]++] = (*order)[i];
    free(starts);
    free(keys);
    free(*order);
    *order = sorted;
}
