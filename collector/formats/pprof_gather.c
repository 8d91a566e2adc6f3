/* Picks a profile's costs into the rows of a pprof profile. */
#include "base/units.h"
#include "formats/catalogue.h"
#include "formats/pprof.h"

static void add_column(struct pprof_rows *rows, const struct catalogue *groups,
                       const struct selection *selection, const struct pprof_options *options,
                       size_t index)
{
    /* Readers expect nanoseconds, of which 64 bits hold only 292 years. */
    bool is_scaled = type_table[selection->type].unit == UNIT_MICROSECONDS &&
                     selection->total.weight <= INT64_MAX / MICROSECOND_NS;
    rows->is_in_nanoseconds[index] = is_scaled;
    for (size_t i = 0; i < selection->entries.count; i++) {
        const struct selected *entry = &selection->entries.items[i];
        struct pprof_row row = {.thread = entry->thread, .stack = entry->stack};
        row.values[options->has_sample_counts + index] =
            entry->cost.weight * (is_scaled ? MICROSECOND_NS : 1);
        if (options->has_sample_counts && !index)
            row.values[0] = entry->cost.samples;
        uint32_t owner =
            options->has_thread_labels ? entry->thread : catalogue_group(groups, entry->thread);
        uint32_t context = context_of_thread(groups->profile, entry->thread);
        pprof_rows_add(rows, map_pair(owner, context), entry->stack, &row);
    }
}

struct pprof_rows pprof_gather(const struct profile *profile, const struct query *query,
                               const struct groundwork *groundwork,
                               const struct pprof_options *options)
{
    struct pprof_rows rows = {0};
    const struct catalogue groups = {.profile = profile, .group_by = query->group_by};
    for (size_t i = 0; i < options->type_count; i++) {
        struct query column = *query;
        column.type = options->types[i];
        struct selection *selection = selection_new_from(profile, &column, groundwork);
        add_column(&rows, &groups, selection, options, i);
        selection_free(selection);
    }
    return rows;
}
