#include "analysis/spans.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

static bool is_inside_namesake(const struct context *contexts, const struct context *span)
{
    for (uint32_t outer = span->parent; contexts[outer].has_span; outer = contexts[outer].parent) {
        if (context_is_span(&contexts[outer]) && contexts[outer].value == span->value)
            return true;
    }
    return false;
}

static struct span_cost *cost_of(struct spans *spans, const char *name)
{
    uint32_t *index = map_at(&spans->by_name, (uintptr_t)name, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)spans->list.count;
        array_push(&spans->list, (struct span_cost){.name = name});
    }
    return &spans->list.items[*index];
}

void spans_add(struct spans *spans, const struct profile *profile,
               const struct selection *selection)
{
    const struct context *contexts = profile->contexts.items;
    int64_t *weights = memory_zeroed(profile->contexts.count, sizeof *weights);
    for (size_t i = 0; i < selection->entries.count; i++) {
        const struct selected *entry = &selection->entries.items[i];
        weights[context_of_thread(profile, entry->thread)] += entry->cost.weight;
    }
    for (size_t i = profile->contexts.count - 1; i > 0; i--) {
        weights[contexts[i].parent] += weights[i];
        if (weights[i] && context_is_span(&contexts[i]) &&
            !is_inside_namesake(contexts, &contexts[i]))
            cost_of(spans, contexts[i].value)->weights[selection->type] += weights[i];
    }
    free(weights);
}

/* Rounded so that neighbouring ranges add up. */
static int64_t runs_before(const struct sample *sample, int64_t time_us)
{
    if (time_us <= sample->start_us)
        return 0;
    if (time_us >= sample->end_us)
        return sample->weight_us;
    return llround((double)sample->weight_us * (double)(time_us - sample->start_us) /
                   (double)(sample->end_us - sample->start_us));
}

void spans_count_runs(struct spans *spans, const struct profile *profile, const struct query *query)
{
    bool *keeps_thread = selection_threads(profile, query);
    int64_t from_us = query_from_us(query, profile->start_us);
    int64_t to_us = query_to_us(query, profile->start_us);
    for (size_t i = 0; i < profile->timeline.samples.count; i++) {
        const struct sample *sample = &profile->timeline.samples.items[i];
        if (!(sample->kinds & SAMPLE_SPAN_BEGINS) || !keeps_thread[sample->thread])
            continue;
        int64_t runs = runs_before(sample, to_us) - runs_before(sample, from_us);
        const char *name = context_find(profile, context_of_thread(profile, sample->thread), "");
        if (runs && name)
            cost_of(spans, name)->runs += runs;
    }
    free(keeps_thread);
}

static int compare_costs(const void *left, const void *right)
{
    static const enum type_id ranking[] = {TYPE_WALL, TYPE_CPU, TYPE_ALLOC};
    const struct span_cost *first = left;
    const struct span_cost *second = right;
    for (size_t i = 0; i < LENGTH_OF(ranking); i++) {
        if (first->weights[ranking[i]] != second->weights[ranking[i]])
            return COMPARE(second->weights[ranking[i]], first->weights[ranking[i]]);
    }
    return strcmp(first->name, second->name);
}

void spans_rank(struct spans *spans)
{
    array_sort(&spans->list, compare_costs);
}

void spans_free(struct spans *spans)
{
    array_free(&spans->list);
    map_free(&spans->by_name);
}
