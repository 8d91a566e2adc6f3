/* The store's folder: its version, its lock, and the names of its files.
 * docs/store-format.md describes it. Times here and in the rest of the store are Unix time. */
#ifndef PROF_STORE_FOLDER_H
#define PROF_STORE_FOLDER_H

#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"
#include "base/units.h"

#define STORE_NO_GROUP ((gid_t)-1)

enum { STORE_VERSION = 1 };

/* A journal is what one process sent. A slice of each later level sums files of the one before. */
enum store_level {
    STORE_JOURNAL,
    STORE_MINUTE,
    STORE_TEN_MINUTES,
    STORE_HOUR,
    STORE_SIX_HOURS,
    STORE_LEVELS
};

struct store_level_rules {
    int64_t period_us;
    int64_t totals_grain_us;
    int64_t covered_keep_us; /* How long a slice stays once a coarser one has summed it. */
    size_t most_entries;     /* Times are blurred until its samples and heap changes fit. */
};

extern const struct store_level_rules store_levels[STORE_LEVELS];

/* No journal is longer, whatever times it holds. */
#define STORE_LONGEST_JOURNAL_US (INT64_C(600) * SECOND_US)

struct store_file {
    int64_t id;
    int64_t start_us;
    int64_t end_us; /* In a listing: when a journal was last written to. */
    int64_t size_bytes;
    enum store_level level; /* In a listing, every slice is of STORE_MINUTE. */
};

struct store_files {
    ARRAY(struct store_file) list;
};

/* Something went wrong, and the server goes on. It may be called from any thread. */
typedef void store_reporter(const struct error *problem);

/* Where the store is unless another is named; NULL with no home. The caller frees it. */
char *store_folder_usual(void);

/* Makes the store if the folder is new or empty, and locks it. Gives the lock, or -1. */
int store_folder_claim(const char *folder, gid_t group, struct error *error);

bool store_folder_check(const char *folder, struct error *error);
bool store_folder_is_served(const char *folder);

/* Newest first. */
bool store_folder_list(const char *folder, bool of_journals, struct store_files *files,
                       struct error *error);
void store_files_sort(struct store_files *files);

int64_t store_new_id(void);

/* The caller frees it. */
char *store_file_path(const char *folder, const struct store_file *file);

/* True if it is gone afterwards. */
bool store_file_remove(const char *folder, const struct store_file *file);

/* Sets the error from errno, with advice that suits it. */
bool store_fail(struct error *error, const char *action, const char *path);

static inline int64_t store_round_down(int64_t time_us, int64_t grain_us)
{
    int64_t rest_us = time_us % grain_us;
    return time_us - (rest_us < 0 ? rest_us + grain_us : rest_us);
}

#endif
