#include "formats/leaves_first.h"

#include "analysis/threshold.h"
#include "base/memory.h"
#include "formats/calls_table.h"

enum { CHAIN_ROWS = 6 };

/* A stack, seen from its leaf as far as the chain has come. */
struct climb {
    uint32_t node;
    int64_t weight;
};

/* Moves each stack to its caller, keeps those with the heaviest, and gives that function. */
static uint32_t climb_once(const struct fold *fold, struct climb *climbs, size_t *count,
                           int64_t *weights)
{
    const struct fold_node *nodes = fold->nodes.items;
    uint32_t heaviest = 0;
    for (size_t i = 0; i < *count; i++) {
        climbs[i].node = nodes[climbs[i].node].parent;
        weights[nodes[climbs[i].node].function] = 0;
    }
    weights[0] = 0;
    for (size_t i = 0; i < *count; i++) {
        uint32_t function = nodes[climbs[i].node].function;
        weights[function] += climbs[i].weight;
        heaviest = weights[function] > weights[heaviest] ? function : heaviest;
    }
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (nodes[climbs[i].node].function == heaviest)
            climbs[kept++] = climbs[i];
    }
    *count = kept;
    return heaviest;
}

static void add_chain(struct calls_table *calls, uint32_t leaf, int64_t *weights)
{
    const struct fold *fold = calls->fold;
    ARRAY(struct climb) climbs = {0};
    for (uint32_t i = 1; i < fold->nodes.count; i++) {
        if (fold->nodes.items[i].function == leaf)
            array_push(&climbs, (struct climb){i, fold->nodes.items[i].self.weight});
    }
    for (int row = 0; row < CHAIN_ROWS; row++) {
        uint32_t caller = climb_once(fold, climbs.items, &climbs.count, weights);
        if (!caller || threshold_hides(calls->report->query, weights[caller], fold->total.weight))
            break;
        calls_table_add(calls, "  ← ", caller, weights[caller]);
    }
    array_free(&climbs);
}

void leaves_first_write(FILE *out, const struct report *report, const struct fold *fold)
{
    uint32_t *ranked = fold_rank_functions(fold);
    int64_t *weights = memory_zeroed(fold->functions.count, sizeof *weights);
    struct calls_table calls =
        calls_table_start(report, fold, "SELF", "LEAF, AND ITS HEAVIEST CALLERS");
    for (size_t i = 0; i + 1 < fold->functions.count && i < report_rows(report, USUAL_MATCHES);
         i++) {
        int64_t self = fold->functions.items[ranked[i]].self.weight;
        if (!self || threshold_hides(report->query, self, fold->total.weight))
            break;
        calls_table_add(&calls, "", ranked[i], self);
        add_chain(&calls, ranked[i], weights);
    }
    fputc('\n', out);
    table_finish(&calls.table, out, report->colour);
    free(weights);
    free(ranked);
}
