/* The statistics of a comparison. web/model/changes.js judges by the same rules. */
#include <math.h>

#include "analysis/comparison_sums.h"
#include "analysis/comparison_totals.h"
#include "analysis/quantiles.h"
#include "base/memory.h"

/* Scaling leaves exact costs that are equal this far apart, at most. */
static const double rounding_share = 1e-12;
static const double tree_weight = 0x1p50;

struct ranking {
    uint32_t index;
    bool is_clear;
    double size;
};

static void choose_scales(struct comparison *comparison)
{
    struct cost totals[SIDES] = {0};
    for (size_t i = 0; i < comparison->entries.count; i++)
        cost_add(&totals[comparison->entries.items[i].side], &comparison->entries.items[i].cost);
    for (enum side side = 0; side < SIDES; side++) {
        double work = comparison->rules.work[side];
        comparison->scales[side] = work > 0 ? 1 / work : 1;
    }
    if (comparison->rules.normalizes && totals[SIDE_BEFORE].weight && totals[SIDE_AFTER].weight)
        comparison->scales[SIDE_BEFORE] =
            (double)totals[SIDE_AFTER].weight / (double)totals[SIDE_BEFORE].weight;
    else
        comparison->rules.normalizes = false;
}

/* Of the difference between two single profiles. A share also moves with all that is not in it. */
static double sampling_variance(const struct comparison *comparison, const struct tally *tally)
{
    double sum = 0;
    for (enum side side = 0; side < SIDES; side++) {
        const struct cost *part = &tally->sides[side];
        const struct cost *whole = &comparison->by_node[0].total.sides[side];
        double share =
            comparison->rules.normalizes ? (double)part->weight / (double)whole->weight : 0;
        double variance =
            (part->variance + comparison->unseen_variances[side]) * pow(1 - share, 2) +
            fmax(whole->variance - part->variance, 0) * pow(share, 2);
        sum += variance * pow(comparison->scales[side], 2);
    }
    return sum;
}

/* Of the mean difference in a pair. A few samples can agree in every run by luck, so a difference
 * is taken to vary by at least one sample. Clocks, not samples, give the total of time. */
static double run_variance(const struct comparison *comparison, const struct tally *tally,
                           double mean, bool is_total)
{
    double pairs = (double)comparison->pair_count;
    double samples = (double)(tally->sides[SIDE_BEFORE].samples + tally->sides[SIDE_AFTER].samples);
    double least = is_total && comparison->type.sample_kinds
                       ? 0
                       : sampling_variance(comparison, tally) / fmax(samples, SIDES * pairs);
    return fmax((tally->squares - pairs * mean * mean) / (pairs - 1), least) / pairs;
}

static double both_sides(const struct comparison *comparison, const struct tally *tally)
{
    return comparison_scaled(comparison, tally, SIDE_BEFORE) +
           comparison_scaled(comparison, tally, SIDE_AFTER);
}

static double reach_of(const struct comparison *comparison, const struct tally *tally)
{
    double whole = both_sides(comparison, &comparison->by_node[0].total);
    double part = both_sides(comparison, tally);
    int tier = 0;
    while (tier + 1 < SHARE_TIERS && ldexp(part, tier) < whole)
        tier++;
    return comparison->part_reaches[tier];
}

static struct change judge_as_seen(const struct comparison *comparison, const struct tally *tally)
{
    double pairs = (double)comparison->pair_count;
    struct change change = {comparison_scaled(comparison, tally, SIDE_BEFORE) / pairs,
                            comparison_scaled(comparison, tally, SIDE_AFTER) / pairs, NAN, NAN,
                            CHANGE_UNCLEAR};
    if (fabs(change.after - change.before) <= change.after * rounding_share)
        change.before = change.after;
    if (comparison->noise == NOISE_UNKNOWN)
        return change;
    bool is_total = tally == &comparison->by_node[0].total;
    double mean = change.after - change.before;
    double variance = comparison->noise == NOISE_RUNS
                          ? run_variance(comparison, tally, mean, is_total)
                          : sampling_variance(comparison, tally);
    double margin =
        sqrt(variance) * (is_total ? comparison->total_reach : reach_of(comparison, tally));
    change.low = mean - margin;
    change.high = mean + margin;
    if (change.low > 0 || change.high < 0)
        change.verdict = mean > 0 ? CHANGE_WORSE : CHANGE_BETTER;
    return change;
}

struct change comparison_judge(const struct comparison *comparison, const struct tally *tally)
{
    struct change change = judge_as_seen(comparison, tally);
    bool is_total = tally == &comparison->by_node[0].total;
    struct slack slack = is_total ? comparison->slacks.total : comparison->slacks.part;
    change.low -= slack.down;
    change.high += slack.up;
    if (change.low <= 0 && change.high >= 0)
        change.verdict = CHANGE_UNCLEAR;
    if (isinf(change.low) || isinf(change.high))
        change.low = change.high = NAN;
    return change;
}

static bool has_cost(const struct tally *tally)
{
    return tally->sides[SIDE_BEFORE].weight || tally->sides[SIDE_AFTER].weight;
}

static int compare_rankings(const void *left, const void *right)
{
    const struct ranking *first = left;
    const struct ranking *second = right;
    if (first->is_clear != second->is_clear)
        return COMPARE(second->is_clear, first->is_clear);
    int order = COMPARE(second->size, first->size);
    return order ? order : COMPARE(first->index, second->index);
}

/* The indices of those with self cost. The caller frees them. */
static uint32_t *rank(const struct comparison *comparison, const struct tallies *tallies,
                      size_t count, size_t *ranked_count)
{
    ARRAY(struct ranking) rankings = {0};
    for (uint32_t i = 1; i < count; i++) {
        struct change change = comparison_judge(comparison, &tallies[i].self);
        if (has_cost(&tallies[i].self))
            array_push(&rankings, (struct ranking){i, change.verdict != CHANGE_UNCLEAR,
                                                   fabs(change.after - change.before)});
    }
    array_sort(&rankings, compare_rankings);
    uint32_t *indices = memory_zeroed(rankings.count, sizeof *indices);
    for (size_t i = 0; i < rankings.count; i++)
        indices[i] = rankings.items[i].index;
    *ranked_count = rankings.count;
    array_free(&rankings);
    return indices;
}

static void weigh_tree(struct comparison *comparison)
{
    struct fold *tree = comparison->tree;
    const struct change *total = &comparison->totals[MEASURE_STACKS];
    double whole = total->before + total->after;
    for (size_t i = 0; whole > 0 && i < tree->nodes.count; i++) {
        struct change change = comparison_judge(comparison, &comparison->by_node[i].total);
        tree->nodes.items[i].total.weight =
            llround((change.before + change.after) / whole * tree_weight);
    }
    tree->total = tree->nodes.items[0].total;
}

/* The functions that have self cost. In a reversed tree those are the root's callees. */
static size_t count_tested(const struct comparison *comparison)
{
    const struct fold *tree = comparison->tree;
    size_t leaves = 0;
    for (size_t i = 1; i < tree->functions.count; i++)
        leaves += has_cost(&comparison->by_function[i].self);
    size_t roots = 0;
    for (uint32_t node = tree->nodes.items[0].first_child; node;
         node = tree->nodes.items[node].next_sibling)
        roots++;
    return leaves > roots ? leaves : roots;
}

/* Half of the functions' chance is shared evenly, and half by cost. A crowd of tiny functions then
 * cannot hide a change in a large one. The last tier takes all the rest, with no share by cost. */
static void choose_reaches(struct comparison *comparison)
{
    size_t degrees = comparison->pair_count - 1;
    double even_share = 1 / fmax((double)count_tested(comparison), 1);
    comparison->total_reach = quantile_two_sided(FALSE_ALARM_HALF, degrees);
    for (int tier = 0; tier < SHARE_TIERS; tier++) {
        double cost_share = tier + 1 < SHARE_TIERS ? ldexp(1, -tier) : 0;
        comparison->part_reaches[tier] =
            quantile_two_sided(FALSE_ALARM_HALF * (even_share + cost_share) / 2, degrees);
    }
}

size_t comparison_count_changed_waits(const struct comparison *comparison)
{
    const struct comparison *waits = comparison->waits;
    if (!waits || comparison->totals[MEASURE_ELAPSED].verdict == CHANGE_UNCLEAR)
        return 0;
    size_t count = 0;
    for (; count < waits->ranked_functions.count; count++) {
        const struct tallies *tallies = &waits->by_function[waits->ranked_functions.items[count]];
        if (comparison_judge(waits, &tallies->self).verdict == CHANGE_UNCLEAR)
            break;
    }
    return count;
}

void comparison_finish(struct comparison *comparison)
{
    const struct fold *tree = comparison->tree;
    if (comparison->pair_count > 1)
        comparison->noise = NOISE_RUNS;
    choose_scales(comparison);
    comparison_sum_pairs(comparison);
    choose_reaches(comparison);

    bool is_scaled = comparison->rules.normalizes || comparison->rules.work[SIDE_BEFORE] > 0;
    comparison->slacks =
        paired_coverage_slacks(&comparison->coverage, comparison->scales, is_scaled);
    comparison->total_as_seen = judge_as_seen(comparison, &comparison->by_node[0].total);
    comparison->totals[MEASURE_STACKS] =
        comparison_judge(comparison, &comparison->by_node[0].total);
    comparison_judge_totals(comparison);
    comparison->ranked_functions.items =
        rank(comparison, comparison->by_function, tree->functions.count,
             &comparison->ranked_functions.count);
    comparison->ranked_stacks.items =
        rank(comparison, comparison->by_node, tree->nodes.count, &comparison->ranked_stacks.count);
    weigh_tree(comparison);
    if (comparison->waits)
        comparison_finish(comparison->waits);
    comparison_add_doubts(comparison);
}
