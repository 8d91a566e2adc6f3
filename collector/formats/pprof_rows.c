#include "formats/pprof_rows.h"

#include <string.h>

#include "base/memory.h"
#include "profile/code.h"

/* One in so many of the rows is set aside for leaves. */
enum { LEAF_PART = 4 };

struct rank {
    double share;
    const struct pprof_row *row;
};

struct pprof_rows pprof_rows_like(const struct pprof_rows *model)
{
    struct pprof_rows rows = {0};
    memcpy(rows.is_in_nanoseconds, model->is_in_nanoseconds, sizeof rows.is_in_nanoseconds);
    return rows;
}

void pprof_rows_add(struct pprof_rows *rows, uint64_t wide_key, uint32_t narrow_key,
                    const struct pprof_row *row)
{
    uint32_t *index = map_at(&rows->index, wide_key, narrow_key);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)rows->list.count;
        array_push(&rows->list, *row);
        return;
    }
    for (size_t column = 0; column < PPROF_MAX_COLUMNS; column++)
        rows->list.items[*index].values[column] += row->values[column];
}

static int compare_ranks(const void *left, const void *right)
{
    const struct rank *first = left;
    const struct rank *second = right;
    int order = COMPARE(second->share, first->share);
    return order ? order : COMPARE(first->row, second->row);
}

/* By the largest share of any column, so that a row stays which matters in only one. */
static struct rank *rank_heaviest_first(const struct pprof_rows *rows)
{
    struct rank *ranks = memory_zeroed(rows->list.count, sizeof *ranks);
    for (size_t column = 0; column < PPROF_MAX_COLUMNS; column++) {
        double total = 0;
        for (size_t i = 0; i < rows->list.count; i++)
            total += (double)rows->list.items[i].values[column];
        for (size_t i = 0; i < rows->list.count; i++) {
            double share = total > 0 ? (double)rows->list.items[i].values[column] / total : 0;
            ranks[i].row = &rows->list.items[i];
            ranks[i].share = share > ranks[i].share ? share : ranks[i].share;
        }
    }
    qsort(ranks, rows->list.count, sizeof *ranks, compare_ranks);
    return ranks;
}

/* Keeps the heaviest, and gives the others with less detail. */
static struct pprof_rows keep_heaviest(struct pprof_rows *kept, const struct pprof_rows *rows,
                                       const struct code *code, size_t max_count,
                                       enum pprof_detail detail)
{
    struct pprof_rows others = {0};
    struct rank *ranks = rank_heaviest_first(rows);
    for (size_t i = 0; i < rows->list.count; i++) {
        struct pprof_row row = *ranks[i].row;
        if (kept->list.count < max_count) {
            array_push(&kept->list, row);
            continue;
        }
        row.detail = detail;
        if (detail == PPROF_NO_STACK)
            row.labels = row.stack = 0;
        pprof_rows_add(&others, row.labels, code->stacks.items[row.stack].location, &row);
    }
    free(ranks);
    return others;
}

struct pprof_rows pprof_rows_coarsen(const struct pprof_rows *rows, const struct code *code,
                                     size_t max_count)
{
    struct pprof_rows kept = pprof_rows_like(rows);
    size_t room = max_count - 1;
    struct pprof_rows leaves =
        keep_heaviest(&kept, rows, code, room - room / LEAF_PART, PPROF_ONLY_LEAF);
    struct pprof_rows rest = keep_heaviest(&kept, &leaves, code, room, PPROF_NO_STACK);
    if (rest.list.count)
        array_push(&kept.list, rest.list.items[0]);
    pprof_rows_free(&rest);
    pprof_rows_free(&leaves);
    return kept;
}

void pprof_rows_free(struct pprof_rows *rows)
{
    array_free(&rows->list);
    map_free(&rows->index);
}
