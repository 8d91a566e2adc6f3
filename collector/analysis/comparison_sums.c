#include "analysis/comparison_sums.h"

#include "base/memory.h"

/* By node: whether it is its function's outermost call, so that recursion counts once. */
static bool *find_outermost(const struct fold *tree)
{
    bool *is_outermost = memory_zeroed(tree->nodes.count, sizeof *is_outermost);
    bool *is_open = memory_zeroed(tree->functions.count, sizeof *is_open);
    size_t depth = 0;
    for (uint32_t node = 0, next; (next = fold_next(tree, node, &depth)); node = next) {
        for (; node != tree->nodes.items[next].parent; node = tree->nodes.items[node].parent)
            is_open[tree->nodes.items[node].function] &= !is_outermost[node];
        is_outermost[next] = !is_open[tree->nodes.items[next].function];
        is_open[tree->nodes.items[next].function] = true;
    }
    free(is_open);
    return is_outermost;
}

void tally_add(struct tally *sum, const struct tally *more)
{
    for (enum side side = 0; side < SIDES; side++)
        cost_add(&sum->sides[side], &more->sides[side]);
}

double comparison_scaled(const struct comparison *comparison, const struct tally *tally,
                         enum side side)
{
    return (double)tally->sides[side].weight * comparison->scales[side];
}

/* Moves one pair's cost into the sum over all pairs. */
static void close_pair(const struct comparison *comparison, struct tally *sum, struct tally *pair)
{
    double difference = comparison_scaled(comparison, pair, SIDE_AFTER) -
                        comparison_scaled(comparison, pair, SIDE_BEFORE);
    sum->squares += difference * difference;
    tally_add(sum, pair);
    *pair = (struct tally){0};
}

static void close_pairs(const struct comparison *comparison, struct tallies *sums,
                        struct tallies *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        close_pair(comparison, &sums[i].self, &pairs[i].self);
        close_pair(comparison, &sums[i].total, &pairs[i].total);
    }
}

void comparison_sum_pairs(struct comparison *comparison)
{
    const struct fold *tree = comparison->tree;
    comparison->by_node = memory_zeroed(tree->nodes.count, sizeof(struct tallies));
    comparison->by_function = memory_zeroed(tree->functions.count, sizeof(struct tallies));
    struct tallies *nodes = memory_zeroed(tree->nodes.count, sizeof *nodes);
    struct tallies *functions = memory_zeroed(tree->functions.count, sizeof *functions);
    bool *is_outermost = find_outermost(tree);
    const struct comparison_entry *entries = comparison->entries.items;
    for (size_t pair = 0, next = 0; pair < comparison->pair_count; pair++) {
        for (; next < comparison->entries.count && entries[next].pair == pair; next++)
            cost_add(&nodes[entries[next].node].self.sides[entries[next].side],
                     &entries[next].cost);
        for (size_t i = tree->nodes.count; i-- > 0;) {
            const struct fold_node *node = &tree->nodes.items[i];
            tally_add(&nodes[i].total, &nodes[i].self);
            tally_add(&functions[node->function].self, &nodes[i].self);
            if (is_outermost[i])
                tally_add(&functions[node->function].total, &nodes[i].total);
            if (i)
                tally_add(&nodes[node->parent].total, &nodes[i].total);
        }
        close_pairs(comparison, comparison->by_node, nodes, tree->nodes.count);
        close_pairs(comparison, comparison->by_function, functions, tree->functions.count);
    }
    free(is_outermost);
    free(functions);
    free(nodes);
}
