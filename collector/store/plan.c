#include "store/plan.h"

#include <string.h>

#include "base/clock.h"
#include "base/numbers.h"

enum { ATTEMPTS = 8 };

static bool overlaps(const struct store_plan *plan, const struct store_file *file)
{
    return file->start_us < plan->selection.to_us && file->end_us >= plan->selection.from_us;
}

static void add_slice(struct store_plan *plan, const struct store_file *slice, int64_t grain_us)
{
    if (!overlaps(plan, slice))
        return;
    bool suits = slice->start_us >= plan->selection.from_us &&
                 slice->end_us <= plan->selection.to_us &&
                 store_levels[slice->level].totals_grain_us <= grain_us;
    struct store_files parts = {0};
    bool has_all_parts = false;
    if (!suits && slice->level > STORE_MINUTE) {
        const int64_t key[] = {slice->id, slice->level - 1};
        sqlite3_stmt *statement = store_index_query(
            &plan->index,
            "SELECT " STORE_FILE_COLUMNS " FROM sources LEFT JOIN slices"
            " ON id = source AND slices.level = ?2 WHERE slice = ?1 AND sources.level = ?2",
            key, LENGTH_OF(key));
        store_index_files(&plan->index, statement, &parts);
        has_all_parts = parts.list.count > 0;
        for (size_t i = 0; i < parts.list.count; i++)
            has_all_parts &= parts.list.items[i].id != 0;
    }
    if (!has_all_parts)
        array_push(&plan->files.list, *slice);
    for (size_t i = 0; has_all_parts && i < parts.list.count; i++)
        add_slice(plan, &parts.list.items[i], grain_us);
    array_free(&parts.list);
}

static void widen(struct store_extent *extent, int64_t start_us, int64_t end_us)
{
    extent->first_us = extent->first_us ? lesser(extent->first_us, start_us) : start_us;
    extent->last_us = greater(extent->last_us, end_us);
}

static void add_slices(struct store_plan *plan, int64_t grain_us)
{
    const int64_t range[] = {plan->selection.from_us, plan->selection.to_us};
    sqlite3_stmt *statement = store_index_query(
        &plan->index,
        "SELECT " STORE_FILE_COLUMNS " FROM slices WHERE end_us >= ?1 AND start_us < ?2"
        " AND (?3 IS NULL OR service = ?3) AND NOT " STORE_IS_COVERED,
        range, LENGTH_OF(range));
    for (size_t i = 0; i < plan->selection.matcher_count; i++) {
        const struct store_matcher *matcher = &plan->selection.matchers[i];
        if (strcmp(matcher->key, STORE_SERVICE_KEY) == 0)
            sqlite3_bind_text(statement, 3, matcher->value, -1, NULL);
    }
    struct store_files tops = {0};
    store_index_files(&plan->index, statement, &tops);
    for (size_t i = 0; i < tops.list.count; i++)
        add_slice(plan, &tops.list.items[i], plan->selection.wants_traces ? 0 : grain_us);
    array_free(&tops.list);

    statement =
        store_index_query(&plan->index, "SELECT min(start_us), max(end_us) FROM slices", NULL, 0);
    while (store_index_next(&plan->index, statement))
        widen(&plan->extent, sqlite3_column_int64(statement, 0),
              sqlite3_column_int64(statement, 1));
}

static void add_journals(struct store_plan *plan, const struct store_files *journals)
{
    for (size_t i = 0; i < journals->list.count; i++) {
        struct store_file journal = journals->list.items[i];
        if (store_index_covers(&plan->index, journal.id))
            continue;
        widen(&plan->extent, journal.start_us, journal.end_us);
        journal.end_us += STORE_LAG_US; /* A file's time is coarse. */
        if (overlaps(plan, &journal))
            array_push(&plan->files.list, journal);
    }
}

/* A slice is in the index before its journals are removed, so the journals are listed first. */
static enum store_outcome make(struct store_plan *plan, int64_t grain_us, bool trusts_index,
                               struct error *error)
{
    const char *folder = plan->reader->folder;
    int64_t now_us = clock_unix_us();
    struct store_files journals = {0};
    bool ok = store_folder_list(folder, true, &journals, error);
    if (ok && trusts_index)
        store_index_open_view(&plan->index, folder);
    else if (ok)
        ok = store_index_open_own(&plan->index, folder, error);
    if (ok) {
        add_slices(plan, grain_us);
        add_journals(plan, &journals);
        store_files_sort(&plan->files);
    }
    plan->extent.complete_us = store_folder_is_served(folder) ? now_us - STORE_LAG_US : now_us;
    array_free(&journals.list);
    return ok ? STORE_READ : STORE_FAILED;
}

bool store_plan_follow(struct store_reader *reader, const struct store_selection *selection,
                       int64_t grain_us, store_plan_follower *follow, void *answer,
                       struct error *error)
{
    enum store_outcome outcome = STORE_GONE;
    bool trusts_index = true;
    for (int attempt = 0; attempt < ATTEMPTS && outcome == STORE_GONE; attempt++) {
        struct store_plan plan = {.reader = reader, .selection = *selection};
        if (!selection->to_us)
            plan.selection.to_us = INT64_MAX;
        trusts_index &= attempt < ATTEMPTS / 2;
        outcome = make(&plan, grain_us, trusts_index, error);
        if (outcome == STORE_READ && !plan.index.failure)
            outcome = follow(&plan, answer, error);
        if (outcome != STORE_FAILED && plan.index.failure) {
            store_index_check(&plan.index, error);
            trusts_index = false;
            outcome = STORE_GONE;
        }
        store_index_close(&plan.index);
        array_free(&plan.files.list);
    }
    return outcome == STORE_READ;
}
