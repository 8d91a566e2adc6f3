#include "base/numbers.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

bool has_only_digits(const char *string)
{
    return !string[strspn(string, DIGITS)];
}

char *hex_from_bytes(const void *bytes, size_t length)
{
    struct text hex = {0};
    for (size_t i = 0; i < length; i++)
        text_format(&hex, "%02x", ((const uint8_t *)bytes)[i]);
    return text_take(&hex);
}

size_t hex_to_bytes(const char *hex, uint8_t *bytes, size_t max_length)
{
    size_t length = strnlen(hex, 2 * max_length) / 2;
    for (size_t i = 0; i < length; i++)
        bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, HEXADECIMAL);
    return length;
}
