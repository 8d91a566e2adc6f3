/* The reader's labels and series, which come from totals alone. */
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "store/plan.h"

struct gathered {
    struct totals totals;
    struct store_extent extent;
};

static enum store_outcome add_journal(struct store_plan *plan, const struct store_file *file,
                                      struct totals *totals, struct error *error)
{
    struct profile *profile = profile_new();
    enum store_outcome outcome = store_file_read(plan->reader->folder, file, profile, error);
    if (outcome == STORE_READ)
        totals_add_profile(totals, profile);
    profile_free(profile);
    return outcome == STORE_DAMAGED ? STORE_READ : outcome;
}

static void add_slice(struct store_plan *plan, const struct store_file *file, struct totals *totals)
{
    size_t first = totals->cells.count;
    sqlite3_stmt *statement =
        store_index_query(&plan->index, "SELECT record FROM totals WHERE slice = ?1", &file->id, 1);
    while (store_index_next(&plan->index, statement)) {
        const void *record = sqlite3_column_blob(statement, 0);
        struct cursor in = cursor_over(record, (size_t)sqlite3_column_bytes(statement, 0));
        if (record)
            totals_read(totals, &in, &plan->selection);
    }
    /* The first and last buckets may reach past the slice, and their cost does not. */
    int64_t start_us = store_round_down(file->start_us, SECOND_US);
    int64_t end_us = store_round_down(file->end_us, SECOND_US) + SECOND_US;
    for (size_t i = first; i < totals->cells.count; i++) {
        struct total *cell = &totals->cells.items[i];
        int64_t cell_end_us = lesser(cell->start_us + cell->grain_us, end_us);
        cell->start_us = greater(cell->start_us, start_us);
        cell->grain_us = greater(cell_end_us - cell->start_us, 1);
    }
}

static enum store_outcome gather(struct store_plan *plan, void *answer, struct error *error)
{
    struct gathered *gathered = answer;
    struct totals *totals = &gathered->totals;
    gathered->extent = plan->extent;
    totals->cells.count = 0;
    enum store_outcome outcome = STORE_READ;
    for (size_t i = 0; outcome == STORE_READ && i < plan->files.list.count; i++) {
        const struct store_file *file = &plan->files.list.items[i];
        if (file->level == STORE_JOURNAL)
            outcome = add_journal(plan, file, totals, error);
        else
            add_slice(plan, file, totals);
    }
    size_t kept = 0;
    for (size_t i = 0; i < totals->cells.count; i++) {
        const struct total *cell = &totals->cells.items[i];
        if (cell->start_us < plan->selection.to_us &&
            cell->start_us + cell->grain_us > plan->selection.from_us &&
            labels_match(cell->labels, &plan->selection))
            totals->cells.items[kept++] = *cell;
    }
    totals->cells.count = kept;
    return outcome;
}

static int compare_labels(const void *left, const void *right)
{
    const struct store_label *first = left;
    const struct store_label *second = right;
    int order = strcmp(first->key, second->key);
    return order ? order : strcmp(first->value, second->value);
}

static bool is_new(struct map *seen, const char *interned)
{
    uint32_t *mark = map_at(seen, (uintptr_t)interned, 0);
    bool was_absent = *mark == MAP_ABSENT;
    *mark = 0;
    return was_absent;
}

bool store_read_labels(struct store_reader *reader, const struct store_selection *selection,
                       struct store_labels *labels, struct error *error)
{
    *labels = (struct store_labels){0};
    struct gathered gathered = {0};
    bool ok = store_plan_follow(reader, selection, INT64_MAX, gather, &gathered, error);
    struct map seen = {0};
    for (size_t i = 0; ok && i < gathered.totals.cells.count; i++) {
        const char *line = gathered.totals.cells.items[i].labels;
        if (!is_new(&seen, line))
            continue;
        for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
            const char *pair = names_raw(&gathered.totals.names, line, (size_t)(end - line));
            const char *equals = strchr(pair, '=');
            if (equals && is_new(&seen, pair))
                array_push(&labels->pairs,
                           (struct store_label){memory_copy_start(pair, (size_t)(equals - pair)),
                                                memory_copy_string(equals + 1)});
        }
    }
    array_sort(&labels->pairs, compare_labels);
    map_free(&seen);
    totals_free(&gathered.totals);
    return ok;
}

void store_labels_free(struct store_labels *labels)
{
    for (size_t i = 0; i < labels->pairs.count; i++) {
        free(labels->pairs.items[i].key);
        free(labels->pairs.items[i].value);
    }
    array_free(&labels->pairs);
}

bool store_has_series(enum type_id type)
{
    return totals_column(type) != TOTAL_COLUMNS;
}

static void spread(const struct store_series *series, double *totals, const struct total *cell,
                   enum total_column column, int64_t to_us)
{
    int64_t end_us = lesser(cell->start_us + cell->grain_us, to_us);
    for (int64_t time_us = greater(cell->start_us, series->from_us); time_us < end_us;) {
        int64_t bucket = (time_us - series->from_us) / series->step_us;
        int64_t next_us = lesser(series->from_us + (bucket + 1) * series->step_us, end_us);
        totals[bucket] +=
            cell->values[column] * (double)(next_us - time_us) / (double)cell->grain_us;
        time_us = next_us;
    }
}

/* A bucket's mean is over the part of it for which the store has anything. */
static void take_means(struct store_series *series, const struct store_extent *extent,
                       int64_t to_us)
{
    for (size_t bucket = 0; bucket < series->bucket_count; bucket++) {
        int64_t start_us = series->from_us + (int64_t)bucket * series->step_us;
        int64_t end_us = lesser(start_us + series->step_us, lesser(to_us, extent->last_us));
        int64_t length_us = end_us - greater(start_us, extent->first_us);
        for (size_t i = 0; i < series->lines.count; i++)
            series->lines.items[i].totals[bucket] *=
                length_us > 0 ? (double)SECOND_US / (double)length_us : 0;
    }
}

static int compare_lines(const void *left, const void *right)
{
    return strcmp(((const struct store_line *)left)->value,
                  ((const struct store_line *)right)->value);
}

static void draw_lines(struct store_series *series, struct totals *totals, const char *split_key,
                       enum total_column column, int64_t to_us)
{
    struct map lines = {0};
    for (size_t i = 0; i < totals->cells.count; i++) {
        const struct total *cell = &totals->cells.items[i];
        struct bytes found =
            labels_value(split_key ? cell->labels : "", split_key ? split_key : "");
        const char *value = names_raw(&totals->names, found.start, found.length);
        uint32_t *line = map_at(&lines, (uintptr_t)value, 0);
        if (*line == MAP_ABSENT) {
            *line = (uint32_t)series->lines.count;
            array_push(&series->lines,
                       (struct store_line){memory_copy_string(value),
                                           memory_zeroed(series->bucket_count, sizeof(double))});
        }
        spread(series, series->lines.items[*line].totals, cell, column, to_us);
    }
    map_free(&lines);
    array_sort(&series->lines, compare_lines);
}

static bool lay_out(struct store_series *series, int64_t to_us, struct error *error)
{
    int64_t length_us = greater(to_us - series->from_us, 0);
    int64_t count = length_us / series->step_us + (length_us % series->step_us != 0);
    if (count <= STORE_MAX_BUCKETS) {
        series->bucket_count = (size_t)count;
        return true;
    }
    error_set(error, "a series has at most %d buckets", STORE_MAX_BUCKETS);
    return error_advise(error, "Ask for a longer step, or a shorter range.");
}

bool store_read_series(struct store_reader *reader, const struct store_selection *selection,
                       enum type_id type, int64_t step_us, const char *split_key,
                       struct store_series *series, struct error *error)
{
    *series = (struct store_series){.step_us = step_us};
    if (!store_has_series(type)) {
        error_set(error, "the store has no series of the type %s", type_table[type].name);
        return error_advise(error, "Ask for cpu, wall, alloc or live.");
    }
    if (step_us <= 0 || step_us > (int64_t)MAX_TIME_US) {
        error_set(error, "a series cannot have that step");
        return error_advise(error, "Give one such as 10s.");
    }
    struct gathered gathered = {0};
    bool ok = store_plan_follow(reader, selection, step_us, gather, &gathered, error);
    /* Totals are by the second, so an open end takes in the whole of its second. */
    series->from_us = selection->from_us ? selection->from_us
                                         : store_round_down(gathered.extent.first_us, SECOND_US);
    int64_t to_us = selection->to_us;
    if (!to_us && gathered.extent.last_us)
        to_us = store_round_down(gathered.extent.last_us, SECOND_US) + SECOND_US;
    ok = ok && lay_out(series, to_us, error);
    if (ok)
        draw_lines(series, &gathered.totals, split_key, totals_column(type), to_us);
    if (ok && type_table[type].is_live)
        take_means(series, &gathered.extent, to_us);
    totals_free(&gathered.totals);
    return ok;
}

void store_series_free(struct store_series *series)
{
    for (size_t i = 0; i < series->lines.count; i++) {
        free(series->lines.items[i].value);
        free(series->lines.items[i].totals);
    }
    array_free(&series->lines);
}
