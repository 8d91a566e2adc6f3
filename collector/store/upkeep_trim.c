/* Removes the slices that are too old, or too many. */
#include "base/clock.h"
#include "base/numbers.h"
#include "store/upkeep.h"

/* Gives the bytes that it freed, and stops once they are wanted_bytes. */
static int64_t remove_slices(struct upkeep *upkeep, const char *sql, const int64_t key[2],
                             int64_t wanted_bytes)
{
    struct store_files slices = {0};
    store_index_files(&upkeep->index, store_index_query(&upkeep->index, sql, key, 2), &slices);
    int64_t freed_bytes = 0;
    for (size_t i = 0; i < slices.list.count && freed_bytes < wanted_bytes; i++) {
        upkeep_discard(upkeep, &slices.list.items[i]);
        freed_bytes += slices.list.items[i].size_bytes;
    }
    array_free(&slices.list);
    return freed_bytes;
}

static void trim_to_size(struct upkeep *upkeep)
{
    struct store_index *index = &upkeep->index;
    const int64_t no_key[2] = {0};
    int64_t most_bytes = upkeep->settings->max_size_bytes;
    int64_t used_bytes =
        store_index_number(index,
                           "SELECT (SELECT total(size_bytes) FROM slices) + page_count * page_size"
                           " FROM pragma_page_count, pragma_page_size",
                           0);
    /* Journals soon shrink, and a flood of them must not push out all that is stored. */
    int64_t excess_bytes = used_bytes + lesser(upkeep->journal_bytes, most_bytes / 4) - most_bytes;
    if (excess_bytes <= 0)
        return;
    int64_t detail_bytes = store_index_number(
        index, "SELECT total(size_bytes) FROM slices WHERE " STORE_IS_COVERED, 0);
    excess_bytes -= remove_slices(upkeep,
                                  "SELECT " STORE_FILE_COLUMNS " FROM slices"
                                  " WHERE " STORE_IS_COVERED " ORDER BY level, end_us",
                                  no_key, lesser(excess_bytes, detail_bytes - most_bytes / 2));
    remove_slices(upkeep, "SELECT " STORE_FILE_COLUMNS " FROM slices ORDER BY end_us, level",
                  no_key, excess_bytes);
}

/* A slice's parts always go before it does, or they would be counted in its place. */
void upkeep_trim(struct upkeep *upkeep)
{
    const struct store_settings *settings = upkeep->settings;
    int64_t now_us = clock_unix_us();
    for (enum store_level level = STORE_MINUTE; level < STORE_LEVELS; level++) {
        remove_slices(upkeep,
                      "SELECT " STORE_FILE_COLUMNS " FROM slices WHERE level = ?1 AND end_us < ?2",
                      (int64_t[]){level, now_us - settings->keep_us}, INT64_MAX);
        remove_slices(upkeep,
                      "SELECT " STORE_FILE_COLUMNS " FROM slices WHERE level = ?1 AND end_us < ?2"
                      " AND " STORE_IS_COVERED,
                      (int64_t[]){level, now_us - store_levels[level].covered_keep_us}, INT64_MAX);
    }
    trim_to_size(upkeep);
}
