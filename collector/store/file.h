/* Reads and writes the store's files. Each is a recording, with one more stream of the store's own
 * records, which other readers skip. docs/store-format.md gives their fields. */
#ifndef PROF_STORE_FILE_H
#define PROF_STORE_FILE_H

#include "store/folder.h"
#include "store/totals.h"

#define STORE_STREAM_ID UINT64_C(0x65726f7473) /* "store". */

enum store_record_kind {
    STORE_RECORD_CLOCK = 112,
    STORE_RECORD_CUT = 113,
    STORE_RECORD_SLICE = 114,
    STORE_RECORD_SOURCE = 115,
    STORE_RECORD_TOTALS = 116,
    STORE_RECORD_STOP = 117
};

/* What a slice says of itself, at its head: all that the index holds. All zeros is an empty one. */
struct store_head {
    struct store_file file;
    char *service;
    struct store_files sources; /* The ids and levels of the files that it sums, at any depth. */
    ARRAY(struct text) totals;  /* The fields of each record. */
};

enum store_outcome {
    STORE_READ,
    STORE_GONE,    /* The file was removed. */
    STORE_DAMAGED, /* It will never be readable. */
    STORE_FAILED
};

enum store_outcome store_head_read(const char *folder, const struct store_file *file,
                                   struct store_head *head, struct error *error);
void store_head_free(struct store_head *head);

/* Fills a profile that holds nothing but code. Afterwards its clock is Unix time, every time but
 * the birth of an older block or program is within it, and every heap has an end. A journal that
 * holds no process is STORE_DAMAGED. */
enum store_outcome store_file_read(const char *folder, const struct store_file *file,
                                   struct profile *profile, struct error *error);

/* The slice appears whole or not at all. It uses up the totals, and ignores the head's. */
bool store_slice_write(const char *folder, const struct store_head *head, struct totals *totals,
                       struct profile *profile, struct error *error);

#endif
