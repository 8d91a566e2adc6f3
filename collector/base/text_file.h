/* Reads a small text file that a person wrote, in whatever form their editor saved it. */
#ifndef PROF_BASE_TEXT_FILE_H
#define PROF_BASE_TEXT_FILE_H

#include "base/error.h"
#include "base/text.h"

/* Starts as all zeros. */
struct text_file {
    struct text text;
    size_t offset;
    size_t line_number; /* Of the line last given, from 1. */
};

/* Takes UTF-8 or UTF-16, with or without a byte order mark; other bytes pass unchanged. Refuses a
 * file that is binary or over max_bytes. Free it whether or not it succeeds. */
bool text_file_read(struct text_file *file, const char *path, size_t max_bytes,
                    struct error *error);

/* The same for bytes that are already in `text`. False if they are not text. */
bool text_file_decode(struct text_file *file);

/* The next line without its ending (LF, CRLF or CR) and the blanks around it; NULL after the last.
 * It may be changed, and lives as long as the file. */
char *text_file_next_line(struct text_file *file);

void text_file_free(struct text_file *file);

/* Cuts spaces, tabs and no-break spaces off the end in place, and skips those at the start. */
char *string_trim(char *string);

#endif
