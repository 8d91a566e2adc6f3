/* Folded stacks with two weights: before, then after. */
#include <math.h>

#include "formats/comparison_format.h"
#include "formats/folded.h"

/* What --min-percent hides counts as its caller's own. */
static struct tally own_cost(const struct comparison_report *report, uint32_t node)
{
    const struct fold_node *nodes = report->comparison->tree->nodes.items;
    const struct tallies *tallies = report->comparison->by_node;
    struct tally own = tallies[node].self;
    for (uint32_t child = nodes[node].first_child; child; child = nodes[child].next_sibling) {
        if (!comparison_lists(report, &tallies[child].total))
            tally_add(&own, &tallies[child].total);
    }
    return own;
}

/* Weights are whole, so one unit of work could round them all to 0. Both sides are scaled to the
 * after side's work instead. */
static void write_stack(FILE *out, const struct comparison_report *report, const char *stack,
                        uint32_t node)
{
    const struct comparison *comparison = report->comparison;
    struct tally own = own_cost(report, node);
    struct change change = comparison_judge(comparison, &own);
    double scale = comparison->scales[SIDE_AFTER];
    if (change.before + change.after > 0 &&
        comparison_lists(report, &comparison->by_node[node].total))
        fprintf(out, "%s %.0f %.0f\n", stack, round(change.before / scale),
                round(change.after / scale));
}

bool comparison_folded_write(FILE *out, const struct comparison_report *report, struct error *error)
{
    (void)error;
    struct folded_walk walk = {.fold = report->comparison->tree};
    write_stack(out, report, "[hidden]", 0);
    while (folded_walk_next(&walk))
        write_stack(out, report, text_string(&walk.line), walk.node);
    return true;
}
