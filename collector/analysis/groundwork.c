#include "analysis/groundwork.h"

#include "analysis/leaks.h"
#include "base/memory.h"
#include "base/order.h"

static struct origins find_origins(const struct profile *profile)
{
    const struct heap_change *changes = profile->timeline.heap_changes.items;
    size_t count = profile->timeline.heap_changes.count;
    struct origins origins = {.by_change = memory_resize(NULL, count, sizeof(uint32_t))};
    uint32_t *order = order_new(count);
    order_by_field(&order, count, changes, thread, profile->threads.count);
    /* By stack: its latest origin plus 1, which is this thread's if it is past `first`. */
    uint32_t *latest = memory_zeroed(profile->code.stacks.count, sizeof *latest);
    uint32_t first = 0;
    for (size_t i = 0; i < count; i++) {
        const struct heap_change *change = &changes[order[i]];
        if (i && change->thread != changes[order[i - 1]].thread)
            first = origins.count;
        if (latest[change->stack] <= first)
            latest[change->stack] = ++origins.count;
        origins.by_change[order[i]] = latest[change->stack] - 1;
    }
    free(latest);
    free(order);
    return origins;
}

struct groundwork groundwork_for_all_types(const struct profile *profile, const struct query *query)
{
    return (struct groundwork){find_origins(profile),
                               leaks_new(profile, query, query->suppressions)};
}

struct groundwork groundwork_for_one_type(const struct profile *profile, const struct query *query)
{
    struct groundwork groundwork = {0};
    if (query_is_of_verdict(query))
        groundwork.leaks = leaks_new(profile, query, query->suppressions);
    else if (!type_table[query->type].sample_kinds)
        groundwork.origins = find_origins(profile);
    return groundwork;
}

void groundwork_free(struct groundwork *groundwork)
{
    free(groundwork->origins.by_change);
    leaks_free(groundwork->leaks);
}
