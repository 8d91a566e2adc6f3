#include "base/text.h"

#include <string.h>

enum { DECIMAL = 10, HEX = 16, MAX_DIGITS = 20 };

static const char digit_characters[] = "0123456789abcdef";

struct text text_over(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct text){.start = buffer, .capacity = capacity};
}

void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
    size_t room = text->capacity - 1 - text->length;
    if (length > room) {
        length = room;
        text->overrun = true;
    }
    memcpy(text->start + text->length, bytes, length);
    text->length += length;
    text->start[text->length] = '\0';
}

static void add_digits(struct text *text, uint64_t value, unsigned base, size_t min_digits)
{
    char digits[MAX_DIGITS];
    size_t count = 0;
    for (; value > 0 || count < min_digits; value /= base)
        digits[MAX_DIGITS - ++count] = digit_characters[value % base];
    text_add_bytes(text, digits + MAX_DIGITS - count, count);
}

static void add_signed(struct text *text, long value, size_t min_digits)
{
    if (value < 0)
        text_add_bytes(text, "-", 1);
    add_digits(text, value < 0 ? -(uint64_t)value : (uint64_t)value, DECIMAL, min_digits);
}

static bool skip_prefix(const char **cursor, const char *prefix)
{
    if (!text_starts_with(*cursor, prefix))
        return false;
    *cursor += strlen(prefix);
    return true;
}

void text_add_list(struct text *text, const char *format, va_list arguments)
{
    while (*format) {
        if (skip_prefix(&format, "%s")) {
            const char *string = va_arg(arguments, const char *);
            text_add_bytes(text, string, strlen(string));
        } else if (skip_prefix(&format, "%d")) {
            add_signed(text, va_arg(arguments, int), 1);
        } else if (skip_prefix(&format, "%02d")) {
            add_signed(text, va_arg(arguments, int), 2);
        } else if (skip_prefix(&format, "%ld")) {
            add_signed(text, va_arg(arguments, long), 1);
        } else if (skip_prefix(&format, "%lx")) {
            add_digits(text, va_arg(arguments, unsigned long), HEX, 1);
        } else {
            text_add_bytes(text, format++, 1);
        }
    }
}

void text_add(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_add_list(text, format, arguments);
    va_end(arguments);
}

bool text_format(char *buffer, size_t capacity, const char *format, ...)
{
    struct text text = text_over(buffer, capacity);
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    return !text.overrun;
}

bool text_starts_with(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix) {
        text++;
        prefix++;
    }
    return !*prefix;
}

void text_skip_blanks(const char **cursor)
{
    while (**cursor == ' ' || **cursor == '\t')
        (*cursor)++;
}

static uint64_t read_digits(const char **cursor, unsigned base)
{
    uint64_t value = 0;
    for (const char *digit; (digit = memchr(digit_characters, **cursor, base)); (*cursor)++)
        value = value * base + (uint64_t)(digit - digit_characters);
    return value;
}

uint64_t text_read_decimal(const char **cursor)
{
    text_skip_blanks(cursor);
    return read_digits(cursor, DECIMAL);
}

uint64_t text_read_hex(const char **cursor)
{
    text_skip_blanks(cursor);
    skip_prefix(cursor, "0x");
    return read_digits(cursor, HEX);
}

void text_skip_words(const char **cursor, unsigned count)
{
    for (; count > 0; count--) {
        text_skip_blanks(cursor);
        while (**cursor && **cursor != ' ' && **cursor != '\t')
            (*cursor)++;
    }
    text_skip_blanks(cursor);
}
