#include "store/upkeep.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "store/blend.h"

/* A period's last journal may begin, or be on its way, this long after the period. */
enum { SETTLING_US = 5 * SECOND_US, FEWEST_PERIODS_KEPT = 8 };

static void inherit(struct store_head *head, struct totals *totals, const struct store_head *part)
{
    for (size_t i = 0; i < part->sources.list.count; i++) {
        if (part->sources.list.items[i].level != STORE_JOURNAL)
            array_push(&head->sources.list, part->sources.list.items[i]);
    }
    for (size_t i = 0; i < part->totals.count; i++) {
        struct cursor in = cursor_over(part->totals.items[i].bytes, part->totals.items[i].length);
        totals_read(totals, &in, NULL);
    }
}

static void discard(struct upkeep *upkeep, const struct store_file *file)
{
    if (store_file_remove(upkeep->settings->folder, file) && file->level != STORE_JOURNAL)
        store_index_remove(&upkeep->index, file->id);
}

static bool add_source(struct upkeep *upkeep, struct blend *blend, struct store_head *head,
                       struct totals *totals, const struct store_file *file, struct error *error)
{
    const char *folder = upkeep->settings->folder;
    bool is_journal = file->level == STORE_JOURNAL;
    struct store_head part = {0};
    enum store_outcome outcome =
        is_journal ? STORE_READ : store_head_read(folder, file, &part, error);
    if (outcome == STORE_READ)
        outcome = blend_add(blend, folder, file, is_journal ? totals : NULL, error);
    if (outcome == STORE_READ) {
        array_push(&head->sources.list, *file);
        inherit(head, totals, &part);
    } else if (outcome != STORE_FAILED) {
        upkeep->settings->report(error);
        discard(upkeep, file);
    }
    store_head_free(&part);
    return outcome != STORE_FAILED;
}

static bool publish(struct upkeep *upkeep, struct store_head *head, struct totals *totals,
                    struct profile *profile, struct error *error)
{
    const char *folder = upkeep->settings->folder;
    head->file.start_us = profile->start_us;
    head->file.end_us = profile->end_us;
    store_symbols_resolve(&upkeep->symbols, profile);
    if (!store_slice_write(folder, head, totals, profile, error))
        return false;
    struct store_head written;
    bool ok = store_head_read(folder, &head->file, &written, error) == STORE_READ;
    if (ok)
        store_index_add(&upkeep->index, &written);
    store_head_free(&written);
    ok = ok && store_index_check(&upkeep->index, error);
    if (ok)
        store_symbols_remove_maps(profile);
    else
        store_file_remove(folder, &head->file);
    return ok;
}

/* The sources are of one level, and newest first. */
static bool make_slice(struct upkeep *upkeep, const char *service,
                       const struct store_files *sources, struct error *error)
{
    enum store_level level = sources->list.items[0].level + 1;
    struct store_head head = {.file = {.id = store_new_id(), .level = level},
                              .service = memory_copy_string(service)};
    struct totals totals = {.grain_us = store_levels[level].totals_grain_us};
    struct blend blend =
        blend_start(&(struct store_selection){.wants_traces = level == STORE_MINUTE});
    bool ok = true;
    for (size_t i = 0; ok && i < sources->list.count; i++)
        ok = add_source(upkeep, &blend, &head, &totals, &sources->list.items[i], error);
    blend_finish(&blend, store_levels[level].most_entries);
    if (ok && head.sources.list.count)
        ok = publish(upkeep, &head, &totals, blend.profile, error);
    profile_free(blend.profile);
    totals_free(&totals);
    store_head_free(&head);
    return ok;
}

/* Intake holds a lock on a journal from before its first byte until after its last. */
static bool is_closed(const char *folder, const struct store_file *journal)
{
    if (!journal->size_bytes && journal->end_us > clock_unix_us() - SETTLING_US)
        return false;
    char *path = store_file_path(folder, journal);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    bool is_free = descriptor >= 0 && flock(descriptor, LOCK_SH | LOCK_NB) == 0;
    if (descriptor >= 0)
        close(descriptor);
    return is_free;
}

struct batch {
    const char *service;
    struct store_files journals;
};

struct batches {
    ARRAY(struct batch) list;
    struct map index;
    struct names services;
};

static void add_to_batch(struct upkeep *upkeep, struct batches *batches,
                         const struct store_file *journal)
{
    struct profile *profile = profile_new();
    struct error problem;
    enum store_outcome outcome =
        store_file_read(upkeep->settings->folder, journal, profile, &problem);
    if (outcome == STORE_READ) {
        const char *service = labels_service(profile, (uint32_t)profile->processes.count - 1);
        service = names_raw(&batches->services, service, strlen(service));
        uint32_t *index =
            map_at(&batches->index, (uintptr_t)service,
                   (uint32_t)(journal->start_us / store_levels[STORE_MINUTE].period_us));
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)batches->list.count;
            array_push(&batches->list, (struct batch){.service = service});
        }
        array_push(&batches->list.items[*index].journals.list, *journal);
    } else if (journal->size_bytes) {
        upkeep->settings->report(&problem);
    }
    if (outcome == STORE_DAMAGED)
        discard(upkeep, journal);
    profile_free(profile);
}

static void count_journals(struct upkeep *upkeep, struct store_files *journals)
{
    struct error unused;
    store_folder_list(upkeep->settings->folder, true, journals, &unused);
    upkeep->journal_bytes = 0;
    upkeep->oldest_journal_us = INT64_MAX;
    for (size_t i = 0; i < journals->list.count; i++) {
        upkeep->journal_bytes += journals->list.items[i].size_bytes;
        upkeep->oldest_journal_us = journals->list.items[i].start_us;
    }
}

bool upkeep_seal(struct upkeep *upkeep, struct error *error)
{
    struct store_files journals = {0};
    struct batches batches = {0};
    count_journals(upkeep, &journals);
    for (size_t i = 0; i < journals.list.count && !upkeep->index.failure; i++) {
        const struct store_file *journal = &journals.list.items[i];
        if (!is_closed(upkeep->settings->folder, journal))
            continue;
        if (store_index_covers(&upkeep->index, journal->id))
            discard(upkeep, journal);
        else
            add_to_batch(upkeep, &batches, journal);
    }
    bool ok = true;
    /* Oldest first: a process's perf map goes with its last journal. */
    for (size_t i = batches.list.count; i--;) {
        struct batch *batch = &batches.list.items[i];
        bool is_made = store_index_check(&upkeep->index, error) &&
                       make_slice(upkeep, batch->service, &batch->journals, error);
        for (size_t j = 0; is_made && j < batch->journals.list.count; j++)
            discard(upkeep, &batch->journals.list.items[j]);
        ok &= is_made;
        array_free(&batch->journals.list);
    }
    if (batches.list.count)
        count_journals(upkeep, &journals);
    array_free(&batches.list);
    map_free(&batches.index);
    names_free(&batches.services);
    array_free(&journals.list);
    return ok;
}

/* The service and the slices of the oldest period of a level that is over and not yet summed. */
static char *find_period(struct upkeep *upkeep, enum store_level level, struct store_files *parts)
{
    int64_t period_us = store_levels[level].period_us;
    int64_t settled_us = lesser(clock_unix_us() - SETTLING_US, upkeep->oldest_journal_us);
    int64_t key[] = {level - 1, 0, store_round_down(settled_us, period_us)};
    sqlite3_stmt *statement =
        store_index_query(&upkeep->index,
                          "SELECT start_us, service FROM slices WHERE level = ?1 AND start_us < ?3"
                          " AND NOT " STORE_IS_COVERED " ORDER BY start_us LIMIT 1",
                          key, LENGTH_OF(key));
    char *service = NULL;
    while (store_index_next(&upkeep->index, statement)) {
        key[1] = store_round_down(sqlite3_column_int64(statement, 0), period_us);
        key[2] = key[1] + period_us;
        free(service);
        service = memory_format("%s", (const char *)sqlite3_column_text(statement, 1));
    }
    if (!service)
        return NULL;
    statement = store_index_query(&upkeep->index,
                                  "SELECT " STORE_FILE_COLUMNS " FROM slices WHERE level = ?1"
                                  " AND end_us >= ?2 AND start_us >= ?2 AND start_us < ?3"
                                  " AND service = ?4 AND NOT " STORE_IS_COVERED,
                                  key, LENGTH_OF(key));
    sqlite3_bind_text(statement, LENGTH_OF(key) + 1, service, -1, NULL);
    store_index_files(&upkeep->index, statement, parts);
    store_files_sort(parts);
    return service;
}

bool upkeep_roll_up(struct upkeep *upkeep, bool *did_any, struct error *error)
{
    bool ok = true;
    *did_any = false;
    /* A slice is removed whole, so it must be short beside --keep. */
    for (enum store_level level = STORE_TEN_MINUTES;
         level < STORE_LEVELS && !*did_any &&
         store_levels[level].period_us * FEWEST_PERIODS_KEPT <= upkeep->settings->keep_us;
         level++) {
        struct store_files parts = {0};
        char *service = find_period(upkeep, level, &parts);
        *did_any = parts.list.count > 0;
        if (*did_any)
            ok = make_slice(upkeep, service, &parts, error);
        free(service);
        array_free(&parts.list);
    }
    return ok;
}

/* Gives the bytes that it freed, and stops once they are wanted_bytes. */
static int64_t remove_slices(struct upkeep *upkeep, const char *sql, const int64_t key[2],
                             int64_t wanted_bytes)
{
    struct store_files slices = {0};
    store_index_files(&upkeep->index, store_index_query(&upkeep->index, sql, key, 2), &slices);
    int64_t freed_bytes = 0;
    for (size_t i = 0; i < slices.list.count && freed_bytes < wanted_bytes; i++) {
        discard(upkeep, &slices.list.items[i]);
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
