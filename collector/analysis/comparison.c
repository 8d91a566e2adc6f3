/* Gathers pairs of profiles into one tree. */
#include "analysis/comparison.h"

#include <math.h>
#include <string.h>

#include "analysis/blame.h"
#include "analysis/imported.h"
#include "analysis/matching.h"
#include "base/memory.h"
#include "base/strings.h"

/* Fewer weights could share a factor by chance. */
enum { FEWEST_STACKS_FOR_FACTOR = 10 };

const char *const gate_names[GATES] = {NULL, "passed", "failed", "undecided"};
const char *const measure_names[MEASURES] = {"the total", "elapsed time", "CPU time"};
const char *const side_names[SIDES] = {"before", "after"};
const char *const change_verdict_names[CHANGE_VERDICTS] = {"unclear", "worse", "better"};
const char *const noise_names[NOISES] = {"sampling", "runs", "unknown"};

struct comparison *comparison_new(struct comparison_rules rules)
{
    struct comparison *comparison = memory_zeroed(1, sizeof *comparison);
    comparison->rules = rules;
    comparison->names = profile_new();
    comparison->tree = memory_zeroed(1, sizeof *comparison->tree);
    struct function root = {.name = "all", .file = "", .kind = FUNCTION_GROUP};
    array_push(&comparison->tree->functions, (struct fold_function){.function = root});
    array_push(&comparison->tree->nodes, (struct fold_node){0});
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    if (!comparison)
        return;
    for (size_t i = 0; i < comparison->warnings.count; i++)
        warning_free(&comparison->warnings.items[i]);
    array_free(&comparison->warnings);
    paired_coverage_free(&comparison->coverage);
    array_free(&comparison->entries);
    array_free(&comparison->times);
    comparison_free(comparison->waits);
    array_free(&comparison->ranked_functions);
    array_free(&comparison->ranked_stacks);
    map_free(&comparison->function_index);
    map_free(&comparison->node_index);
    free(comparison->by_node);
    free(comparison->by_function);
    fold_free(comparison->tree);
    profile_free(comparison->names);
    free(comparison);
}

/* The first function of a name that has a file gives its place. */
static uint32_t function_named(struct comparison *comparison, const char *name,
                               const struct code *source, struct function function)
{
    struct code *code = &comparison->names->code;
    struct fold *tree = comparison->tree;
    const char *variant = function.kind == FUNCTION_NAMED ? function.variant : NULL;
    uint32_t identity = code_function(code, (struct function){.name = name, .variant = variant});
    function.name = code->functions.items[identity].name;
    function.variant = NULL;
    function.shows_variant = false;
    uint32_t *index = map_at(&comparison->function_index, identity, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)tree->functions.count;
        array_push(&tree->functions, (struct fold_function){0});
    } else if (*tree->functions.items[*index].function.file || !*function.file) {
        return *index;
    }
    const struct module *module = &source->modules.items[function.module];
    function.file = code_name(code, function.file);
    if (function.module)
        function.module = code_module(code, module->raw_path, module->build_id, module->flags);
    tree->functions.items[*index].function = function;
    return *index;
}

/* A name gains its variant when a second function of that name turns up. */
static void renew_names(struct comparison *comparison)
{
    const struct code *code = &comparison->names->code;
    for (size_t i = 1; i < code->functions.count; i++) {
        uint32_t index = map_get(&comparison->function_index, i, 0);
        if (index != MAP_ABSENT)
            comparison->tree->functions.items[index].function.name = code->functions.items[i].name;
    }
}

static uint32_t node_calling(struct comparison *comparison, uint32_t parent, uint32_t function)
{
    struct fold *tree = comparison->tree;
    /* Unnamed code is one frame, however its calls were split up in each build. */
    if (tree->nodes.items[parent].function == function &&
        string_ends_with(tree->functions.items[function].function.name, MATCHING_ANY_ADDRESS))
        return parent;
    uint32_t *index = map_at(&comparison->node_index, parent, function);
    if (*index == MAP_ABSENT) {
        struct fold_node node = {.function = function,
                                 .parent = parent,
                                 .next_sibling = tree->nodes.items[parent].first_child,
                                 .is_inlined = true};
        *index = tree->nodes.items[parent].first_child = (uint32_t)tree->nodes.count;
        array_push(&tree->nodes, node);
    }
    return *index;
}

/* Folded stacks do not say what a weight is. It is mostly a count of samples, or a multiple of one.
 */
static int64_t common_factor(const struct fold *fold)
{
    int64_t factor = 0;
    size_t stack_count = 0;
    for (size_t i = 0; i < fold->nodes.count; i++) {
        stack_count += fold->nodes.items[i].self.weight != 0;
        for (int64_t rest = fold->nodes.items[i].self.weight; rest;) {
            int64_t remainder = factor % rest;
            factor = rest;
            rest = remainder;
        }
    }
    return stack_count >= FEWEST_STACKS_FOR_FACTOR ? factor : 1;
}

/* By node: "[wait: sleep] in nap" in place of a bare "[wait: sleep]", or else 0. A wait for a core
 * stays bare, since no function asked for it. The caller frees them. */
static uint32_t *name_waits(struct comparison *comparison, struct matching *matching,
                            enum side side, const struct comparand *comparand)
{
    const struct fold *fold = comparand->fold;
    const struct code *code = &comparand->profile->code;
    uint32_t *named = memory_zeroed(fold->nodes.count, sizeof *named);
    if (!comparand->selection || !(ON_WAITS & 1U << fold->type))
        return named;
    struct blamer *blamer = blamer_new(code, false);
    for (size_t i = 0; i < comparand->selection->entries.count; i++) {
        const struct selected *entry = &comparand->selection->entries.items[i];
        uint32_t node = fold->entry_nodes[i];
        const char *label = fold->functions.items[fold->nodes.items[node].function].function.name;
        if (named[node] || !string_starts_with(label, "[wait: ") ||
            strcmp(label, "[wait: " WAIT_CPU "]") == 0)
            continue;
        uint32_t frame = blamer_find(blamer, entry->stack).frame;
        struct function waiter = code->functions.items[code->frames.items[frame].function];
        if (waiter.kind == FUNCTION_LABEL || waiter.kind == FUNCTION_GROUP)
            continue;
        char *name = memory_format("%s in %s", label, matching_name(matching, side, &waiter));
        waiter.kind = FUNCTION_LABEL;
        named[node] = function_named(comparison, name, code, waiter);
        free(name);
    }
    blamer_free(blamer);
    return named;
}

static void add_side(struct comparison *comparison, struct matching *matching, enum side side,
                     const struct comparand *comparand)
{
    const struct fold *fold = comparand->fold;
    bool is_counted = imported_counts_samples(comparand->profile, fold->type);
    int64_t sample_weight = !is_counted && fold->type == TYPE_SAMPLES ? common_factor(fold) : 0;
    comparison->unseen_variances[side] =
        fmax(comparison->unseen_variances[side], fold->unseen_variance);
    comparison->guesses_samples |= sample_weight != 0;
    if (!is_counted && fold->type != TYPE_SAMPLES)
        comparison->noise = NOISE_UNKNOWN;
    uint32_t *functions = memory_zeroed(fold->functions.count, sizeof *functions);
    uint32_t *ranked = fold_rank_functions(fold);
    for (size_t i = 0; i + 1 < fold->functions.count; i++) {
        const struct function *function = &fold->functions.items[ranked[i]].function;
        struct function matched = *function;
        matched.variant = matching_variant(matching, side, function);
        functions[ranked[i]] = function_named(comparison, matching_name(matching, side, function),
                                              &comparand->profile->code, matched);
    }
    uint32_t *waits = name_waits(comparison, matching, side, comparand);
    uint32_t *nodes = memory_zeroed(fold->nodes.count, sizeof *nodes);
    for (size_t i = 0; i < fold->nodes.count; i++) {
        const struct fold_node *node = &fold->nodes.items[i];
        if (i)
            nodes[i] = node_calling(comparison, nodes[node->parent],
                                    waits[i] ? waits[i] : functions[node->function]);
        comparison->tree->nodes.items[nodes[i]].is_inlined &= node->is_inlined;
        struct comparison_entry entry = {nodes[i], (uint32_t)comparison->pair_count, side,
                                         node->self};
        if (sample_weight) {
            entry.cost.samples = entry.cost.weight / sample_weight;
            entry.cost.variance = (double)entry.cost.weight * (double)sample_weight;
        }
        if (node->self.weight)
            array_push(&comparison->entries, entry);
    }
    free(nodes);
    free(waits);
    free(ranked);
    free(functions);
    renew_names(comparison);
}

static void describe_sides(struct comparison *comparison, const struct comparand pair[SIDES])
{
    struct code *code = &comparison->names->code;
    comparison->tree->type = pair[SIDE_AFTER].fold->type;
    comparison->type = imported_type(pair[SIDE_AFTER].profile, comparison->tree->type);
    comparison->type.title = code_name(code, comparison->type.title);
    for (enum side side = 0; side < SIDES; side++)
        comparison->labels[side] = code_name(code, pair[side].label);
}

void comparison_add(struct comparison *comparison, const struct comparand pair[SIDES])
{
    if (!comparison->pair_count)
        describe_sides(comparison, pair);
    for (enum side side = 0; side < SIDES; side++) {
        comparison_add_warnings_of(comparison, &pair[side], side);
        if (pair[side].times)
            array_push(&comparison->times, *pair[side].times);
    }
    if (pair[SIDE_BEFORE].findings && pair[SIDE_AFTER].findings)
        paired_coverage_add(
            &comparison->coverage,
            (const struct coverage *[]){pair[SIDE_BEFORE].findings->coverage,
                                        pair[SIDE_AFTER].findings->coverage},
            (enum type_id[]){pair[SIDE_BEFORE].fold->type, pair[SIDE_AFTER].fold->type});
    struct matching *matching = matching_new(pair);
    /* The after side goes first, so that files and lines are those of the code as it is now. */
    add_side(comparison, matching, SIDE_AFTER, &pair[SIDE_AFTER]);
    add_side(comparison, matching, SIDE_BEFORE, &pair[SIDE_BEFORE]);
    matching_free(matching);
    comparison->pair_count++;
}
