#include "analysis/branches.h"

#include <stdlib.h>

#include "base/numbers.h"

/* A caller with this much of the weight tells nothing apart, so the next one is tried. */
static const double min_common_share = 0.9;

struct part {
    struct branch *first;
    size_t count;
    int64_t weight;
};

static struct walk next_caller(const struct code *code, struct walk walk)
{
    uint32_t callee = walk_index(code, walk);
    for (; walk.frame; walk = walk_out(code, walk)) {
        const struct function *function = walk_function(code, walk);
        if (function->kind == FUNCTION_NAMED && !function->is_system &&
            walk_index(code, walk) != callee)
            break;
    }
    return walk;
}

static int compare_callers(const void *left, const void *right, void *code)
{
    const struct branch *first = left;
    const struct branch *second = right;
    return COMPARE(walk_index(code, first->walk), walk_index(code, second->walk));
}

/* The branches from `start` on that have its caller. They must be sorted. */
static struct part part_at(const struct code *code, struct part whole, size_t start)
{
    struct part part = {.first = whole.first + start};
    uint32_t caller = walk_index(code, part.first->walk);
    while (start + part.count < whole.count &&
           walk_index(code, part.first[part.count].walk) == caller)
        part.weight += part.first[part.count++].weight;
    return part;
}

/* Moves every branch to its next caller, sorts them by it, and gives the heaviest part. */
static struct part step_out(const struct code *code, struct part whole)
{
    for (size_t i = 0; i < whole.count; i++)
        whole.first[i].walk = next_caller(code, whole.first[i].walk);
    qsort_r(whole.first, whole.count, sizeof *whole.first, compare_callers, (void *)code);
    struct part heaviest = part_at(code, whole, 0);
    for (size_t start = heaviest.count; start < whole.count;) {
        struct part part = part_at(code, whole, start);
        heaviest = part.weight > heaviest.weight ? part : heaviest;
        start += part.count;
    }
    return heaviest;
}

void branches_find(const struct code *code, struct branch *branches, size_t count,
                   int64_t min_split_weight)
{
    struct part whole = {branches, count, 0};
    for (size_t i = 0; i < count; i++)
        whole.weight += branches[i].weight;
    if (!count)
        return;
    for (;;) {
        struct part heaviest = step_out(code, whole);
        if ((double)heaviest.weight < min_common_share * (double)whole.weight)
            break;
        if (!heaviest.first->walk.frame)
            return;
        whole = heaviest;
    }
    for (size_t start = 0; start < whole.count;) {
        struct part part = part_at(code, whole, start);
        uint32_t caller = walk_index(code, part.first->walk);
        for (size_t i = 0; caller && i < part.count; i++)
            part.first[i].caller = caller;
        if (caller && part.weight >= min_split_weight)
            branches_find(code, part.first, part.count, min_split_weight);
        start += part.count;
    }
}
