#include "store/upkeep.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"

/* A period's last journal may begin, or be on its way, this long after the period. */
enum { SETTLING_US = 5 * SECOND_US, FEWEST_PERIODS_KEPT = 8 };

/* Intake makes a journal and then locks it, so a new and empty one may be about to be written. */
static bool is_just_made(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) != 0 ||
           (!status.st_size && clock_us_of(status.st_mtim) > clock_unix_us() - SETTLING_US);
}

/* Intake holds a lock on a journal from before its first byte until after its last. */
static bool is_closed(const char *folder, const struct store_file *journal)
{
    char *path = store_file_path(folder, journal);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (descriptor < 0)
        return false;
    bool is_free = !is_just_made(descriptor) && flock(descriptor, LOCK_SH | LOCK_NB) == 0;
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
        upkeep_discard(upkeep, journal);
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
            upkeep_discard(upkeep, journal);
        else
            add_to_batch(upkeep, &batches, journal);
    }
    bool ok = true;
    /* Oldest first: a process's perf map goes with its last journal. */
    for (size_t i = batches.list.count; i--;) {
        struct batch *batch = &batches.list.items[i];
        bool is_made = store_index_check(&upkeep->index, error) &&
                       upkeep_make_slice(upkeep, batch->service, &batch->journals, error);
        for (size_t j = 0; is_made && j < batch->journals.list.count; j++)
            upkeep_discard(upkeep, &batch->journals.list.items[j]);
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
            ok = upkeep_make_slice(upkeep, service, &parts, error);
        free(service);
        array_free(&parts.list);
    }
    return ok;
}
