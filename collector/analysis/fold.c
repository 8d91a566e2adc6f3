#include "analysis/fold.h"

#include <string.h>

#include "analysis/group_names.h"
#include "base/memory.h"

struct folder {
    const struct profile *profile;
    struct fold *fold;
    enum grouping group_by;
    uint32_t *functions;   /* From the profile's index to the fold's; 0 until met. */
    struct map children;   /* From a node and a function to a node. */
    struct map groups;     /* From a process or thread to its node. */
    uint32_t *stack_nodes; /* Each stack's node, under the root in stack_roots; 0 until met. */
    uint32_t *stack_roots;
    ARRAY(uint32_t) unplaced;
};

static uint32_t add_function(struct fold *fold, struct function function)
{
    array_push(&fold->functions, (struct fold_function){.function = function});
    return (uint32_t)fold->functions.count - 1;
}

/* Most nodes have one child. Until siblings are linked, first_child is the earliest, and only the
 * others are in the map. */
static uint32_t child_of(struct folder *folder, uint32_t parent, uint32_t function, bool is_inlined)
{
    struct fold *fold = folder->fold;
    uint32_t *known = &fold->nodes.items[parent].first_child;
    if (*known && fold->nodes.items[*known].function != function)
        known = map_at(&folder->children, parent, function);
    uint32_t child = *known;
    if (!child || child == MAP_ABSENT) {
        child = *known = (uint32_t)fold->nodes.count;
        array_push(&fold->nodes,
                   (struct fold_node){.function = function, .parent = parent, .is_inlined = true});
    }
    fold->nodes.items[child].is_inlined &= is_inlined;
    return child;
}

static uint32_t descend(struct folder *folder, uint32_t node, const struct location *location)
{
    const struct code *code = &folder->profile->code;
    for (uint32_t i = 0; i < location->frame_count; i++) {
        uint32_t function = code->frames.items[location->first_frame + i].function;
        if (!folder->functions[function])
            folder->functions[function] =
                add_function(folder->fold, code->functions.items[function]);
        node = child_of(folder, node, folder->functions[function], i > 0);
    }
    return node;
}

static uint32_t node_of_stack(struct folder *folder, uint32_t root, uint32_t stack)
{
    const struct code *code = &folder->profile->code;
    for (; stack && (!folder->stack_nodes[stack] || folder->stack_roots[stack] != root);
         stack = code->stacks.items[stack].parent)
        array_push(&folder->unplaced, stack);
    uint32_t node = stack ? folder->stack_nodes[stack] : root;
    while (folder->unplaced.count) {
        stack = folder->unplaced.items[--folder->unplaced.count];
        node = descend(folder, node, code_innermost(code, stack));
        folder->stack_nodes[stack] = node;
        folder->stack_roots[stack] = root;
    }
    return node;
}

static uint32_t root_of_thread(struct folder *folder, uint32_t index)
{
    if (folder->group_by == GROUP_NONE)
        return 0;
    const struct thread *thread = &folder->profile->threads.items[index];
    uint32_t *node = map_at(&folder->groups,
                            folder->group_by == GROUP_PROCESS ? thread->process : thread->real, 0);
    if (*node == MAP_ABSENT) {
        char *name = group_name(folder->profile, folder->group_by, thread);
        array_push(&folder->fold->group_names, name);
        struct function group = {.name = name, .file = "", .kind = FUNCTION_GROUP};
        *node = child_of(folder, 0, add_function(folder->fold, group), false);
    }
    return *node;
}

static int compare_names(const void *left, const void *right, void *context)
{
    const struct fold_function *functions = context;
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    int order = strcmp(functions[first].function.name, functions[second].function.name);
    return order ? order : COMPARE(first, second);
}

static int compare_costs(const void *left, const void *right, void *context)
{
    const struct fold_function *first = (struct fold_function *)context + *(const uint32_t *)left;
    const struct fold_function *second = (struct fold_function *)context + *(const uint32_t *)right;
    if (first->self.weight != second->self.weight)
        return COMPARE(second->self.weight, first->self.weight);
    if (first->total.weight != second->total.weight)
        return COMPARE(second->total.weight, first->total.weight);
    return compare_names(left, right, context);
}

static uint32_t *sorted_functions(const struct fold *fold,
                                  int (*compare)(const void *, const void *, void *))
{
    size_t count = fold->functions.count - 1;
    uint32_t *order = memory_zeroed(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i + 1;
    qsort_r(order, count, sizeof *order, compare, fold->functions.items);
    return order;
}

uint32_t *fold_rank_functions(const struct fold *fold)
{
    return sorted_functions(fold, compare_costs);
}

/* Gathers each function's nodes, then links them to their parents from the last name to the first,
 * so that only functions are sorted and not nodes. */
static void link_siblings(struct fold *fold)
{
    struct fold_node *nodes = fold->nodes.items;
    uint32_t *first_node = memory_zeroed(fold->functions.count, sizeof *first_node);
    for (uint32_t i = 1; i < fold->nodes.count; i++) {
        nodes[nodes[i].parent].first_child = 0;
        nodes[i].next_sibling = first_node[nodes[i].function];
        first_node[nodes[i].function] = i;
    }
    uint32_t *by_name = sorted_functions(fold, compare_names);
    for (size_t i = fold->functions.count - 1; i-- > 0;) {
        for (uint32_t node = first_node[by_name[i]]; node;) {
            uint32_t next = nodes[node].next_sibling;
            nodes[node].next_sibling = nodes[nodes[node].parent].first_child;
            nodes[nodes[node].parent].first_child = node;
            node = next;
        }
    }
    free(by_name);
    free(first_node);
}

uint32_t fold_next(const struct fold *fold, uint32_t node, size_t *depth)
{
    const struct fold_node *nodes = fold->nodes.items;
    if (nodes[node].first_child) {
        ++*depth;
        return nodes[node].first_child;
    }
    for (; node && !nodes[node].next_sibling; node = nodes[node].parent)
        --*depth;
    return nodes[node].next_sibling;
}

bool *fold_find_outermost(const struct fold *fold)
{
    bool *is_outermost = memory_zeroed(fold->nodes.count, sizeof *is_outermost);
    bool *is_open = memory_zeroed(fold->functions.count, sizeof *is_open);
    size_t depth = 0;
    for (uint32_t node = 0, next; (next = fold_next(fold, node, &depth)); node = next) {
        for (; node != fold->nodes.items[next].parent; node = fold->nodes.items[node].parent)
            is_open[fold->nodes.items[node].function] &= !is_outermost[node];
        is_outermost[next] = !is_open[fold->nodes.items[next].function];
        is_open[fold->nodes.items[next].function] = true;
    }
    free(is_open);
    return is_outermost;
}

static void sum_nodes(struct fold *fold)
{
    for (size_t i = fold->nodes.count; i-- > 0;) {
        struct fold_node *node = &fold->nodes.items[i];
        cost_add(&node->total, &node->self);
        if (i)
            cost_add(&fold->nodes.items[node->parent].total, &node->total);
    }
}

static void sum_functions(struct fold *fold)
{
    bool *is_outermost = fold_find_outermost(fold);
    for (size_t i = 0; i < fold->nodes.count; i++) {
        const struct fold_node *node = &fold->nodes.items[i];
        struct fold_function *function = &fold->functions.items[node->function];
        cost_add(&function->self, &node->self);
        if (!i || is_outermost[i])
            cost_add(&function->total, &node->total);
    }
    free(is_outermost);
}

struct fold *fold_new_from(const struct profile *profile, const struct selection *selection,
                           enum grouping group_by)
{
    const struct code *code = &profile->code;
    struct fold *fold = memory_zeroed(1, sizeof *fold);
    struct folder folder = {
        .profile = profile,
        .fold = fold,
        .group_by = group_by,
        .functions = memory_zeroed(code->functions.count, sizeof *folder.functions),
        .stack_nodes = memory_zeroed(code->stacks.count, sizeof *folder.stack_nodes),
        .stack_roots = memory_zeroed(code->stacks.count, sizeof *folder.stack_roots),
    };
    add_function(fold, (struct function){.name = "all", .file = "", .kind = FUNCTION_GROUP});
    array_push(&fold->nodes, (struct fold_node){0});

    fold->type = selection->type;
    fold->total = selection->total;
    fold->whole = selection->whole;
    fold->unseen_variance = selection->unseen_variance;
    fold->entry_nodes = memory_resize(NULL, selection->entries.count, sizeof(uint32_t));
    for (size_t i = 0; i < selection->entries.count; i++) {
        const struct selected *entry = &selection->entries.items[i];
        uint32_t node =
            node_of_stack(&folder, root_of_thread(&folder, entry->thread), entry->stack);
        cost_add(&fold->nodes.items[node].self, &entry->cost);
        fold->entry_nodes[i] = node;
    }
    array_free(&folder.unplaced);
    map_free(&folder.groups);
    map_free(&folder.children);
    free(folder.stack_roots);
    free(folder.stack_nodes);
    free(folder.functions);

    link_siblings(fold);
    sum_nodes(fold);
    sum_functions(fold);
    return fold;
}

struct fold *fold_new(const struct profile *profile, const struct query *query)
{
    struct selection *selection = selection_new(profile, query);
    struct fold *fold = fold_new_from(profile, selection, query->group_by);
    selection_free(selection);
    return fold;
}

void fold_free(struct fold *fold)
{
    if (!fold)
        return;
    for (size_t i = 0; i < fold->group_names.count; i++)
        free(fold->group_names.items[i]);
    array_free(&fold->group_names);
    array_free(&fold->functions);
    array_free(&fold->nodes);
    free(fold->entry_nodes);
    free(fold);
}
