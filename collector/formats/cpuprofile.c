#include "formats/cpuprofile.h"

#include <inttypes.h>

#include "base/memory.h"
#include "formats/catalogue.h"
#include "formats/quoted.h"
#include "formats/sequence.h"

/* A node's id is its index plus 1. A sample lasts until the next, so one on IDLE closes the list.
 */
enum { ROOT, IDLE, FIRST_CALL };

struct node {
    uint32_t function;
    uint32_t first_child; /* A link of 0 means none. */
    uint32_t next_sibling;
    size_t hit_count;
};

struct call_tree {
    struct catalogue catalogue;
    ARRAY(struct node) nodes;
    struct map children; /* From a node and a function to a node. */
    uint32_t *leaves;    /* By entry of the selection. */
};

static uint32_t add_child(struct call_tree *tree, uint32_t parent, uint32_t function)
{
    uint32_t child = (uint32_t)tree->nodes.count;
    uint32_t sibling = tree->nodes.items[parent].first_child;
    array_push(&tree->nodes, (struct node){.function = function, .next_sibling = sibling});
    tree->nodes.items[parent].first_child = child;
    return child;
}

static uint32_t leaf_of(struct call_tree *tree, const struct selected *entry)
{
    catalogue_trace(&tree->catalogue, entry->thread, entry->stack);
    uint32_t node = ROOT;
    for (size_t i = tree->catalogue.path.count; i-- > 0;) {
        uint32_t function = catalogue_function_at(&tree->catalogue, i);
        uint32_t *child = map_at(&tree->children, node, function);
        if (*child == MAP_ABSENT)
            *child = add_child(tree, node, function);
        node = *child;
    }
    return node;
}

static void grow_tree(struct call_tree *tree, const struct selection *selection,
                      const struct sequence *sequence)
{
    array_push(&tree->nodes, (struct node){0});
    add_child(tree, ROOT, 0);
    tree->leaves = memory_zeroed(selection->entries.count, sizeof *tree->leaves);
    for (size_t i = 0; i < selection->entries.count; i++)
        tree->leaves[i] = leaf_of(tree, &selection->entries.items[i]);
    for (size_t i = 0; i < sequence->steps.count; i++)
        tree->nodes.items[tree->leaves[sequence->steps.items[i].entry]].hit_count++;
}

static void write_node(FILE *out, const struct call_tree *tree, uint32_t index)
{
    static const struct function special[FIRST_CALL] = {
        [ROOT] = {.name = "(root)", .file = ""},
        [IDLE] = {.name = "(idle)", .file = ""},
    };
    const struct node *node = &tree->nodes.items[index];
    const struct function *function =
        index < FIRST_CALL ? &special[index] : &tree->catalogue.functions.items[node->function];
    fprintf(out, "{\"id\":%u,\"callFrame\":{\"functionName\":", index + 1);
    quoted_write(out, function->name);
    fputs(",\"scriptId\":\"0\",\"url\":", out);
    quoted_write(out, function->file);
    /* Lines and columns count from 0, and -1 is unknown. */
    fprintf(out, ",\"lineNumber\":%" PRId64 ",\"columnNumber\":%d},\"hitCount\":%zu,\"children\":[",
            (int64_t)function->line - 1, function->line ? 0 : -1, node->hit_count);
    for (uint32_t child = node->first_child; child; child = tree->nodes.items[child].next_sibling)
        fprintf(out, "%s%u", child == node->first_child ? "" : ",", child + 1);
    fputs("]}", out);
}

static void write_samples(FILE *out, const struct call_tree *tree, const struct sequence *sequence)
{
    fputs("\"samples\":[", out);
    for (size_t i = 0; i < sequence->steps.count; i++)
        fprintf(out, "%u,", tree->leaves[sequence->steps.items[i].entry] + 1);
    fprintf(out, "%d],\n\"timeDeltas\":[0", IDLE + 1);
    for (size_t i = 0; i < sequence->steps.count; i++)
        fprintf(out, ",%" PRId64, sequence->steps.items[i].weight);
    fputc(']', out);
}

bool cpuprofile_write(FILE *out, const struct report *report, struct error *error)
{
    const struct type *type = &type_table[report->query->type];
    if (type->unit != UNIT_MICROSECONDS) {
        error_set(error, "the format cpuprofile holds only time, and the type %s measures %s",
                  type->name, type->unit == UNIT_BYTES ? "bytes" : "a count");
        return error_advise(error, "Use --format speedscope or --format pprof.");
    }
    struct selection *selection = report_selection(report);
    struct sequence sequence = sequence_of(report->profile, report->query, selection);
    struct call_tree tree = {
        .catalogue = {.profile = report->profile, .group_by = report->query->group_by}};
    grow_tree(&tree, selection, &sequence);

    fputs("{\"nodes\":[", out);
    for (uint32_t i = 0; i < tree.nodes.count; i++) {
        fputs(i ? ",\n" : "\n", out);
        write_node(out, &tree, i);
    }
    fprintf(out, "],\n\"startTime\":0,\"endTime\":%" PRId64 ",\n", selection->total.weight);
    write_samples(out, &tree, &sequence);
    fputs("}\n", out);

    free(tree.leaves);
    map_free(&tree.children);
    array_free(&tree.nodes);
    catalogue_free(&tree.catalogue);
    array_free(&sequence.steps);
    selection_free(selection);
    return true;
}
