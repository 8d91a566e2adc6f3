/* A bundle of data for the viewer: a JSON manifest and tables of numbers, stored by column,
 * deflated and written as base64. No name is ever seen by an HTML or XML parser.
 * web/model/columns.js reads it, and docs/viewer-internals.md gives the layout. */
#ifndef PROF_FORMATS_PAGE_PACK_H
#define PROF_FORMATS_PAGE_PACK_H

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "base/array.h"
#include "base/error.h"

struct page_pack;
struct page_table;

enum page_coding {
    PAGE_PLAIN,
    PAGE_DELTA, /* For columns whose neighbours are close. */
    PAGE_LOG    /* For variances. Pass each value through page_log(). */
};

struct page_column {
    const char *name;
    enum page_coding coding;
};

struct page_pack *page_pack_new(void);
void page_pack_free(struct page_pack *pack);

/* Adds a key to the manifest, and takes the value. NULL means that memory ran out. */
void page_pack_set(struct page_pack *pack, const char *key, json_t *value);

/* The index of clean text in the manifest's `strings`, where 0 is the empty string. Strings are
 * told apart by address, so each must outlive the pack. */
int64_t page_pack_string(struct page_pack *pack, const char *string);

/* The pack owns the table, copies the name and borrows the columns. */
struct page_table *page_pack_table(struct page_pack *pack, const char *name,
                                   const struct page_column *columns, size_t column_count);

/* Adds a row, with a value for each column, and gives its index. */
#define page_table_add(table, ...)                                                                 \
    page_table_add_row(table, (int64_t[]){__VA_ARGS__}, LENGTH_OF(((int64_t[]){__VA_ARGS__})))
uint32_t page_table_add_row(struct page_table *table, const int64_t *values, size_t count);

/* Adds a row of zeros. */
void page_table_add_blank(struct page_table *table);

/* Keeps a value of any size to three parts in a thousand, and zero exactly. */
int64_t page_log(double value);

bool page_pack_write(struct page_pack *pack, FILE *out, struct error *error);

#endif
