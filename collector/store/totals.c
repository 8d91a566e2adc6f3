#include "store/totals.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "store/folder.h"

enum { RECORD_CELLS = 1024, LIVE_COLUMNS = TOTAL_COLUMNS - TOTAL_LIVE };

static const enum type_id column_types[TOTAL_COLUMNS] = {
    TYPE_CPU,         TYPE_WALL, TYPE_OFFCPU,     TYPE_ALLOC,
    TYPE_ALLOC_COUNT, TYPE_LIVE, TYPE_LIVE_COUNT, TYPE_MAPPED};

enum total_column totals_column(enum type_id type)
{
    enum total_column column = 0;
    while (column < TOTAL_COLUMNS && column_types[column] != type)
        column++;
    return column;
}

static void add_cell(struct totals *totals, struct total cell)
{
    if (totals->grain_us) {
        cell.grain_us = totals->grain_us;
        cell.start_us = store_round_down(cell.start_us, cell.grain_us);
        uint32_t *index =
            map_at(&totals->index, (uintptr_t)cell.labels, (uint32_t)(cell.start_us / SECOND_US));
        if (*index != MAP_ABSENT) {
            for (size_t i = 0; i < TOTAL_COLUMNS; i++)
                totals->cells.items[*index].values[i] += cell.values[i];
            return;
        }
        *index = (uint32_t)totals->cells.count;
    }
    array_push(&totals->cells, cell);
}

/* One second of a journal. */
struct second {
    double values[TOTAL_COLUMNS];
    double live_steps[LIVE_COLUMNS]; /* How much more is live from its end on. */
};

struct seconds {
    int64_t start_us;
    struct second *items;
};

static struct second *second_at(const struct seconds *seconds, int64_t time_us)
{
    return &seconds->items[(time_us - seconds->start_us) / SECOND_US];
}

static void add_sample(const struct seconds *seconds, const struct sample *sample)
{
    int64_t length_us = sample->end_us - sample->start_us;
    int64_t time_us = sample->start_us;
    do {
        int64_t next_us = lesser(store_round_down(time_us, SECOND_US) + SECOND_US, sample->end_us);
        double share = length_us ? (double)(next_us - time_us) / (double)length_us : 1;
        for (enum total_column column = 0; column < TOTAL_ALLOC; column++) {
            if (sample->kinds & type_table[column_types[column]].sample_kinds)
                second_at(seconds, time_us)->values[column] += (double)sample->weight_us * share;
        }
        time_us = next_us;
    } while (time_us < sample->end_us);
}

static void add_step(const struct seconds *seconds, enum total_column column, int64_t time_us,
                     double amount)
{
    struct second *second = second_at(seconds, time_us);
    second->values[column] += amount * (double)(SECOND_US - time_us % SECOND_US) / SECOND_US;
    second->live_steps[column - TOTAL_LIVE] += amount;
}

static void add_heap_change(const struct seconds *seconds, const struct heap_change *change,
                            int64_t until_us)
{
    bool is_mapped = change->effects & HEAP_MAPPED;
    if (change->effects & HEAP_COUNTS && !is_mapped) {
        struct second *second = second_at(seconds, change->birth_us);
        second->values[TOTAL_ALLOC] += (double)change->bytes;
        second->values[TOTAL_ALLOC_COUNT] += change->blocks;
    }
    const int64_t times_us[] = {lesser(change->time_us, until_us), until_us};
    double sign = heap_change_sign(change);
    for (size_t i = 0; i < LENGTH_OF(times_us); i++) {
        add_step(seconds, is_mapped ? TOTAL_MAPPED : TOTAL_LIVE, times_us[i],
                 sign * (double)change->bytes);
        add_step(seconds, TOTAL_LIVE_COUNT, times_us[i], is_mapped ? 0 : sign * change->blocks);
        sign = -sign;
    }
}

void totals_add_profile(struct totals *totals, const struct profile *profile)
{
    const struct timeline *timeline = &profile->timeline;
    struct seconds seconds = {.start_us = store_round_down(profile->start_us, SECOND_US)};
    size_t count = (size_t)((profile->end_us - seconds.start_us) / SECOND_US) + 1;
    seconds.items = memory_zeroed(count, sizeof *seconds.items);
    for (size_t i = 0; i < timeline->samples.count; i++)
        add_sample(&seconds, &timeline->samples.items[i]);
    for (size_t i = 0; i < timeline->heap_changes.count; i++) {
        const struct heap_change *change = &timeline->heap_changes.items[i];
        int64_t replaced_us = timeline->heaps.items[change->heap].replaced_us;
        add_heap_change(&seconds, change, lesser(replaced_us, profile->end_us));
    }

    struct text labels = {0};
    labels_of_process(&labels, profile, (uint32_t)profile->processes.count - 1);
    struct total cell = {.labels = names_raw(&totals->names, labels.bytes, labels.length),
                         .grain_us = SECOND_US};
    double levels[LIVE_COLUMNS] = {0};
    for (size_t i = 0; i < count; i++) {
        cell.start_us = seconds.start_us + (int64_t)i * SECOND_US;
        memcpy(cell.values, seconds.items[i].values, sizeof cell.values);
        for (size_t live = 0; live < LIVE_COLUMNS; live++) {
            cell.values[TOTAL_LIVE + live] += levels[live];
            levels[live] += seconds.items[i].live_steps[live];
        }
        add_cell(totals, cell);
    }
    text_free(&labels);
    free(seconds.items);
}

static int compare_cells(const void *left, const void *right)
{
    const struct total *first = left;
    const struct total *second = right;
    return first->labels != second->labels ? strcmp(first->labels, second->labels)
                                           : COMPARE(first->start_us, second->start_us);
}

void totals_write(struct totals *totals, struct encoder *out, uint32_t kind)
{
    array_sort(&totals->cells, compare_cells);
    for (size_t i = 0; i < totals->cells.count;) {
        const char *labels = totals->cells.items[i].labels;
        encoder_string(out, labels);
        encoder_number(out, (uint64_t)totals->grain_us);
        encoder_number(out, TOTAL_COLUMNS);
        int64_t last_us = 0;
        double owed[TOTAL_COLUMNS] = {0}; /* Estimated counts have fractions, which add up. */
        size_t end = i + RECORD_CELLS;
        for (; i < end && i < totals->cells.count && totals->cells.items[i].labels == labels; i++) {
            const struct total *cell = &totals->cells.items[i];
            encoder_number(out, (uint64_t)((cell->start_us - last_us) / totals->grain_us));
            last_us = cell->start_us;
            for (size_t column = 0; column < TOTAL_COLUMNS; column++) {
                double value = fmin(cell->values[column] + owed[column], (double)MAX_AMOUNT);
                owed[column] = value - rint(value);
                encoder_signed(out, llrint(value));
            }
        }
        encoder_record(out, kind);
        encoder_chunk(out, 0);
    }
}

void totals_read(struct totals *totals, struct cursor *in, const struct store_selection *selection)
{
    struct bytes labels = cursor_string(in);
    struct total cell = {.labels = names_raw(&totals->names, labels.start, labels.length)};
    cell.grain_us = (int64_t)cursor_at_most(in, MAX_TIME_US);
    uint32_t column_count = cursor_u32(in);
    if (!cell.grain_us || !labels_match(cell.labels, selection))
        return;
    while (cursor_has_more(in)) {
        uint64_t most_steps = (MAX_TIME_US - (uint64_t)cell.start_us) / (uint64_t)cell.grain_us;
        cell.start_us += (int64_t)cursor_at_most(in, most_steps) * cell.grain_us;
        for (size_t column = 0; column < column_count && !in->failed; column++) {
            int64_t value = cursor_signed(in);
            if (column < TOTAL_COLUMNS)
                cell.values[column] = (double)value;
        }
        if (!in->failed)
            add_cell(totals, cell);
    }
}

void totals_free(struct totals *totals)
{
    array_free(&totals->cells);
    names_free(&totals->names);
    map_free(&totals->index);
}
