#include "base/array.h"

#include <string.h>

#include "base/memory.h"

enum { FIRST_CAPACITY = 4 };

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes)
{
    size_t doubled = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    *capacity = doubled > wanted ? doubled : wanted;
    return memory_resize(items, *capacity, item_bytes);
}

void array_zero_to(void *items, size_t *count, size_t wanted, size_t item_bytes)
{
    if (wanted <= *count)
        return;
    memset((char *)items + *count * item_bytes, 0, (wanted - *count) * item_bytes);
    *count = wanted;
}
