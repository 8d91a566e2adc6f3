#include "analysis/comparison_sums.h"

#include "base/memory.h"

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
    bool *is_outermost = fold_find_outermost(tree);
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
