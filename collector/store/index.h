/* The SQLite index of the slices' heads: their times, labels and totals.
 * The slices are the truth. The keeper alone writes the index, and brings it into line with them.
 * A connection belongs to one thread. After any failure it does nothing, and says so at the end. */
#ifndef PROF_STORE_INDEX_H
#define PROF_STORE_INDEX_H

#include <sqlite3.h>

#include "store/file.h"

struct store_index {
    sqlite3 *database;
    int failure; /* SQLite's code for the first. */
};

/* For the keeper. It is made anew if it is missing, damaged or of another version. */
bool store_index_open(struct store_index *index, const char *folder, store_reporter *report,
                      struct error *error);

/* For a reader: one view of the keeper's index, which lasts until it is closed. */
void store_index_open_view(struct store_index *index, const char *folder);

/* For a reader that cannot use that: an index in memory, from the slices themselves. */
bool store_index_open_own(struct store_index *index, const char *folder, struct error *error);

void store_index_close(struct store_index *index);

/* False, with the error set, if anything has failed or its file has been removed. */
bool store_index_check(struct store_index *index, struct error *error);

void store_index_add(struct store_index *index, const struct store_head *head);
void store_index_remove(struct store_index *index, int64_t id);

/* Prepares a statement, and binds the numbers to ?1, ?2 and so on. */
sqlite3_stmt *store_index_query(struct store_index *index, const char *sql, const int64_t *numbers,
                                size_t number_count);

/* False after the last row, when the statement has been freed. */
bool store_index_next(struct store_index *index, sqlite3_stmt *statement);

/* The first column of the last row, or 0. */
int64_t store_index_number(struct store_index *index, const char *sql, int64_t number);

/* Adds the rows of a statement whose columns are STORE_FILE_COLUMNS. */
void store_index_files(struct store_index *index, sqlite3_stmt *statement,
                       struct store_files *files);

/* Whether some slice already sums the file. */
bool store_index_covers(struct store_index *index, int64_t id);

#define STORE_FILE_COLUMNS "id, start_us, end_us, size_bytes, slices.level"
#define STORE_IS_COVERED "EXISTS (SELECT 1 FROM sources WHERE source = id)"

#endif
