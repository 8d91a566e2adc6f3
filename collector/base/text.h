/* A growing string, and the rule that makes outside bytes safe to show.
 * *Clean* text is valid UTF-8 with no control or direction-changing codes. It can still hold `<`,
 * `;` and quotes, which each format must escape in its own way. */
#ifndef PROF_BASE_TEXT_H
#define PROF_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty one. It may hold zero bytes, and is always followed by one. */
struct text {
    char *bytes;
    size_t length;
    size_t capacity;
};

void text_add_bytes(struct text *text, const void *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_add_varint(struct text *text, uint64_t value);
void text_format(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds the bytes as clean text: each byte that is not becomes \xNN. */
void text_add_clean(struct text *text, const char *bytes, size_t length);

/* The same as a new string, which the caller frees. */
char *string_cleaned(const char *raw);

/* Adds a clean string, ending it with an ellipsis if it has more than max_characters. */
void text_add_cut(struct text *text, const char *string, size_t max_characters);

void text_truncate(struct text *text, size_t length);

/* Never NULL. Borrowed until the text next changes. */
const char *text_string(const struct text *text);

/* The caller frees the string, and the text is left empty. */
char *text_take(struct text *text);

void text_free(struct text *text);

size_t string_characters(const char *string);
const char *string_next_character(const char *string);

#endif
