/* Building and reading strings without stdio, the heap or the locale. */
#ifndef PROF_BASE_TEXT_H
#define PROF_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A string in the caller's buffer. It is always terminated, and remembers being cut. */
struct text {
    char *start;
    size_t length;
    size_t capacity;
    bool overrun;
};

struct text text_over(char *buffer, size_t capacity);

void text_add_bytes(struct text *text, const char *bytes, size_t length);

/* Knows %s, %d, %ld, %lx and %02d, and nothing else. */
void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_add_list(struct text *text, const char *format, va_list arguments);

/* Fills a buffer as text_add() would. False if it did not fit. */
bool text_format(char *buffer, size_t capacity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

bool text_starts_with(const char *text, const char *prefix);

/* These skip blanks, read a number and move *cursor past it. "0x" is optional before hex. */
uint64_t text_read_decimal(const char **cursor);
uint64_t text_read_hex(const char **cursor);

void text_skip_blanks(const char **cursor);
/* Moves *cursor past that many words, and the blanks after them. */
void text_skip_words(const char **cursor, unsigned count);

#endif
