/* Whole numbers: choosing between them, and their spellings in digits and in bytes. */
#ifndef PROF_BASE_NUMBERS_H
#define PROF_BASE_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DIGITS "0123456789"

enum { DECIMAL = 10, HEXADECIMAL = 16 };
enum { VARINT_BITS = 7, VARINT_MORE = 1 << VARINT_BITS, VARINT_MAX_BYTES = 10 };

static inline int64_t lesser(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

static inline int64_t greater(int64_t left, int64_t right)
{
    return left > right ? left : right;
}

/* True of the empty string too. */
bool has_only_digits(const char *string);

/* The caller frees it. */
char *hex_from_bytes(const void *bytes, size_t length);

/* Gives the number of bytes, which is at most max_length. */
size_t hex_to_bytes(const char *hex, uint8_t *bytes, size_t max_length);

/* Writes the lowest bits first, and gives the number of bytes. */
static inline size_t varint_write(uint8_t bytes[VARINT_MAX_BYTES], uint64_t value)
{
    size_t length = 0;
    for (; value >= VARINT_MORE; value >>= VARINT_BITS)
        bytes[length++] = (uint8_t)(value | VARINT_MORE);
    bytes[length++] = (uint8_t)value;
    return length;
}

/* Makes a number that is near zero small, whatever its sign. */
static inline uint64_t zigzag_from(int64_t value)
{
    uint64_t doubled = (uint64_t)value << 1;
    return value < 0 ? ~doubled : doubled;
}

#endif
