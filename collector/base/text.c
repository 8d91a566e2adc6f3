#include "base/text.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/numbers.h"

enum {
    CONTINUATION_MASK = 0xc0,
    CONTINUATION = 0x80,
    CONTINUATION_BITS = 6,
    LAST_CODE_POINT = 0x10ffff
};

static void make_room(struct text *text, size_t extra_bytes)
{
    size_t wanted = text->length + extra_bytes + 1;
    if (wanted > text->capacity)
        text->bytes = array_grow(text->bytes, &text->capacity, wanted, 1);
}

void text_add_bytes(struct text *text, const void *bytes, size_t length)
{
    make_room(text, length);
    if (length)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_varint(struct text *text, uint64_t value)
{
    uint8_t bytes[VARINT_MAX_BYTES];
    text_add_bytes(text, bytes, varint_write(bytes, value));
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *formatted = memory_format_list(format, arguments);
    va_end(arguments);
    text_add(text, formatted);
    free(formatted);
}

static bool is_showable(uint32_t code_point)
{
    static const uint32_t refused[][2] = {
        {0x00, 0x1f},     {0x7f, 0x9f},     /* Control codes. */
        {0x061c, 0x061c}, {0x200e, 0x200f}, /* Direction marks. */
        {0x2028, 0x202e}, {0x2066, 0x2069}, /* Line separators and direction overrides. */
        {0xd800, 0xdfff}, {0xfffe, 0xffff}, /* Not characters; XML refuses them. */
    };
    for (size_t i = 0; i < LENGTH_OF(refused) && code_point >= refused[i][0]; i++) {
        if (code_point <= refused[i][1])
            return false;
    }
    return code_point <= LAST_CODE_POINT;
}

/* The length of the clean character that starts the bytes, or 0. */
static size_t clean_character_length(const unsigned char *bytes, size_t available)
{
    static const struct {
        unsigned char mask;
        unsigned char lead;
        uint32_t smallest;
    } forms[] = {{0x80, 0x00, 0}, {0xe0, 0xc0, 0x80}, {0xf0, 0xe0, 0x800}, {0xf8, 0xf0, 0x10000}};

    for (size_t extra = 0; extra < LENGTH_OF(forms) && extra < available; extra++) {
        if ((bytes[0] & forms[extra].mask) != forms[extra].lead)
            continue;
        uint32_t code_point = bytes[0] & ~forms[extra].mask;
        for (size_t i = 1; i <= extra; i++) {
            if ((bytes[i] & CONTINUATION_MASK) != CONTINUATION)
                return 0;
            code_point = code_point << CONTINUATION_BITS | (bytes[i] & ~CONTINUATION_MASK);
        }
        return code_point >= forms[extra].smallest && is_showable(code_point) ? extra + 1 : 0;
    }
    return 0;
}

void text_add_clean(struct text *text, const char *bytes, size_t length)
{
    const unsigned char *raw = (const unsigned char *)bytes;
    size_t run_start = 0;
    for (size_t i = 0; i < length;) {
        size_t character_bytes = clean_character_length(raw + i, length - i);
        if (character_bytes) {
            i += character_bytes;
            continue;
        }
        text_add_bytes(text, raw + run_start, i - run_start);
        text_format(text, "\\x%02x", raw[i]);
        run_start = ++i;
    }
    if (run_start < length)
        text_add_bytes(text, raw + run_start, length - run_start);
}

char *string_cleaned(const char *raw)
{
    struct text clean = {0};
    text_add_clean(&clean, raw, strlen(raw));
    return text_take(&clean);
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & CONTINUATION_MASK) != CONTINUATION;
}

void text_add_cut(struct text *text, const char *string, size_t max_characters)
{
    if (string_characters(string) <= max_characters) {
        text_add(text, string);
        return;
    }
    size_t length = 0;
    for (size_t characters = 0;; length++) {
        if (starts_character(string[length]) && ++characters >= max_characters)
            break;
    }
    text_add_bytes(text, string, length);
    text_add(text, "…");
}

void text_truncate(struct text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->bytes[length] = '\0';
    }
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

char *text_take(struct text *text)
{
    char *string = text->bytes ? text->bytes : memory_copy_string("");
    *text = (struct text){0};
    return string;
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}

size_t string_characters(const char *string)
{
    size_t characters = 0;
    for (; *string; string++)
        characters += starts_character(*string);
    return characters;
}

const char *string_next_character(const char *string)
{
    do
        string++;
    while (!starts_character(*string));
    return string;
}
