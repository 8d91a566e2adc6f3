#include "scan/sort.h"

#include <stdint.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW_ITEMS = 48 };

struct __attribute__((may_alias)) item {
    uint64_t words[SORT_ITEM_BYTES / sizeof(uint64_t)];
};

static uint64_t address_of(struct item item)
{
    return item.words[0] & ((UINT64_C(1) << SORT_ADDRESS_BITS) - 1);
}

static size_t digit_of(struct item item, int shift)
{
    return (item.words[0] >> shift) % DIGITS;
}

static void sort_by_insertion(struct item *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct item item = items[i];
        size_t place = i;
        for (; place > 0 && address_of(items[place - 1]) > address_of(item); place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Swaps each item into its digit's stretch, then sorts each stretch by the next digit. */
static void sort_by_digit(struct item *items, size_t count, int shift)
{
    size_t ends[DIGITS] = {0};
    size_t next[DIGITS];
    if (count <= FEW_ITEMS) {
        sort_by_insertion(items, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        ends[digit_of(items[i], shift)]++;
    for (size_t digit = 0, total = 0; digit < DIGITS; digit++) {
        next[digit] = total;
        total += ends[digit];
        ends[digit] = total;
    }
    for (size_t digit = 0; digit < DIGITS; digit++) {
        while (next[digit] < ends[digit]) {
            struct item item = items[next[digit]];
            size_t place = next[digit_of(item, shift)]++;
            if (digit_of(item, shift) != digit) {
                items[next[digit]] = items[place];
                items[place] = item;
            }
        }
    }
    for (size_t digit = 0, start = 0; shift > 0 && digit < DIGITS; start = ends[digit++])
        sort_by_digit(items + start, ends[digit] - start, shift - DIGIT_BITS);
}

void sort_by_address(void *items, size_t count)
{
    sort_by_digit(items, count, SORT_ADDRESS_BITS - DIGIT_BITS);
}
