/* Text in aligned columns. The first row is the heading. */
#ifndef PROF_FORMATS_TABLE_H
#define PROF_FORMATS_TABLE_H

#include <stdio.h>

#include "base/array.h"
#include "base/text.h"

#define STYLE_BOLD "\033[1m"
#define STYLE_DIM "\033[2m"
#define STYLE_YELLOW "\033[33m"
#define STYLE_PLAIN "\033[0m"

/* Starts as all zeros but for column_count. */
struct table {
    size_t column_count;
    ARRAY(struct text) cells;
};

/* The next cell, to add clean text to. Only the last column may hold styles. Borrowed until the
 * next call. */
struct text *table_cell(struct table *table);

void table_add(struct table *table, const char *text);
void table_add_capitals(struct table *table, const char *text);

/* Writes the table and frees it. */
void table_finish(struct table *table, FILE *out, bool colour);

#endif
