#include "analysis/neighbours.h"

#include <string.h>

#include "analysis/pattern.h"
#include "base/memory.h"

static void add_neighbour(struct map *index, uint64_t key, struct neighbour_list *to,
                          uint32_t function, const struct cost *cost)
{
    uint32_t *row = map_at(index, key, function);
    if (*row == MAP_ABSENT) {
        *row = (uint32_t)to->list.count;
        array_push(&to->list, (struct neighbour){.function = function});
    }
    cost_add(&to->list.items[*row].cost, cost);
}

static void add_call(struct map *index, struct neighbours *match, const struct fold *fold,
                     const struct fold_node *call)
{
    const struct fold_node *nodes = fold->nodes.items;
    add_neighbour(index, map_pair(match->function, 0), &match->callers,
                  nodes[call->parent].function, &call->total);
    for (uint32_t child = call->first_child; child; child = nodes[child].next_sibling)
        add_neighbour(index, map_pair(match->function, 1), &match->callees, nodes[child].function,
                      &nodes[child].total);
}

/* `rows` gives each function's match, plus 1. */
static void add_outermost_calls(struct neighbourhood *found, const struct fold *fold,
                                const uint32_t *rows)
{
    bool *is_outermost = fold_find_outermost(fold);
    struct map index = {0};
    for (size_t i = 1; i < fold->nodes.count; i++) {
        const struct fold_node *node = &fold->nodes.items[i];
        if (is_outermost[i] && rows[node->function])
            add_call(&index, &found->matches.items[rows[node->function] - 1], fold, node);
    }
    map_free(&index);
    free(is_outermost);
}

static int compare_neighbours(const void *left, const void *right)
{
    const struct neighbour *first = left;
    const struct neighbour *second = right;
    int order = COMPARE(second->cost.weight, first->cost.weight);
    return order ? order : COMPARE(first->function, second->function);
}

static int compare_matches(const void *left, const void *right)
{
    const struct neighbours *first = left;
    const struct neighbours *second = right;
    int order = COMPARE(second->total.weight, first->total.weight);
    return order ? order : COMPARE(first->function, second->function);
}

bool neighbourhood_find(struct neighbourhood *found, const struct fold *fold, const char *source,
                        struct error *error)
{
    *found = (struct neighbourhood){0};
    struct pattern *pattern = pattern_new(source, strlen(source), error);
    uint32_t *rows = memory_zeroed(fold->functions.count, sizeof *rows);
    for (uint32_t i = 1; pattern && i < fold->functions.count; i++) {
        if (!pattern_matches(pattern, fold->functions.items[i].function.name))
            continue;
        array_push(&found->matches,
                   (struct neighbours){.function = i, .total = fold->functions.items[i].total});
        rows[i] = (uint32_t)found->matches.count;
    }
    add_outermost_calls(found, fold, rows);
    array_sort(&found->matches, compare_matches);
    for (size_t i = 0; i < found->matches.count; i++) {
        array_sort(&found->matches.items[i].callers.list, compare_neighbours);
        array_sort(&found->matches.items[i].callees.list, compare_neighbours);
    }
    bool ok = pattern && pattern_check(pattern, error);
    pattern_free(pattern);
    free(rows);
    return ok;
}

void neighbourhood_free(struct neighbourhood *found)
{
    for (size_t i = 0; i < found->matches.count; i++) {
        array_free(&found->matches.items[i].callers.list);
        array_free(&found->matches.items[i].callees.list);
    }
    array_free(&found->matches);
}
