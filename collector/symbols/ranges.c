#include "symbols/ranges.h"

/* Real ranges nest a few deep; this bounds the search in a gap between them. */
enum { MAX_LOOK_BACK = 32 };

static int compare_ranges(const void *left, const void *right)
{
    const struct range *first = left;
    const struct range *second = right;
    if (first->start != second->start)
        return COMPARE(first->start, second->start);
    return first->rank != second->rank ? COMPARE(second->rank, first->rank)
                                       : COMPARE(second->item, first->item);
}

void ranges_sort(struct ranges *ranges)
{
    array_sort(&ranges->list, compare_ranges);
}

const struct range *ranges_find(const struct ranges *ranges, uint64_t address)
{
    size_t low = 0;
    size_t high = ranges->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges->list.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t looked = 0; low > 0 && looked < MAX_LOOK_BACK; looked++) {
        const struct range *range = &ranges->list.items[--low];
        if (address < range->end)
            return range;
    }
    return NULL;
}
