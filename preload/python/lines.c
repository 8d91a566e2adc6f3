/* Reads CPython's table of locations, whose format is the same in every known version. */
#include "python/functions.h"

/* An entry's first byte holds its form, and how many instructions it covers less one. */
enum { ENTRY_MARK = 0x80, LENGTH_BITS = 3, FORMS = 16 };
enum { FIRST_ONE_LINE_FORM = 10, NO_COLUMNS_FORM = 13, LONG_FORM = 14 };
enum { NUMBER_BITS = 6, NUMBER_MORE = 1 << NUMBER_BITS, MAX_SHIFT = 24 };

static uint32_t read_signed(const uint8_t *next, const uint8_t *end)
{
    uint32_t value = 0;
    for (int shift = 0; next < end && shift <= MAX_SHIFT; shift += NUMBER_BITS) {
        value |= (uint32_t)(*next % NUMBER_MORE) << shift;
        if (!(*next++ & NUMBER_MORE))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

uint32_t python_function_line(const struct python_function *function, uint32_t instruction)
{
    const uint8_t *end = function->lines + function->lines_bytes;
    uint32_t line = function->first_line;
    uint32_t covered = 0;
    for (const uint8_t *next = function->lines; next < end; next++) {
        if (!(*next & ENTRY_MARK))
            continue;
        unsigned form = (*next >> LENGTH_BITS) % FORMS;
        if (form == NO_COLUMNS_FORM || form == LONG_FORM)
            line += read_signed(next + 1, end);
        else if (form >= FIRST_ONE_LINE_FORM && form < NO_COLUMNS_FORM)
            line += form - FIRST_ONE_LINE_FORM;
        covered += *next % (1 << LENGTH_BITS) + 1;
        if (covered > instruction)
            return line;
    }
    return 0;
}
