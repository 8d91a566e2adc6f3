/* A function's name for a row in a terminal: as brief as it can be without looking like another. */
#ifndef PROF_FORMATS_ROW_NAMES_H
#define PROF_FORMATS_ROW_NAMES_H

#include "base/text.h"
#include "profile/code.h"

/* A name that needs template arguments to differ may take twice the room. */
void row_name_add(struct text *text, const struct code *code, const char *name,
                  size_t max_characters);

/* Adds "  libz.so.1" if the function has no file, and another binary has one of its name. */
void row_name_add_binary(struct text *text, const struct code *code,
                         const struct function *function);

#endif
