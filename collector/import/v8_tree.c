#include "import/v8_tree.h"

#include <string.h>

#include "base/memory.h"
#include "base/strings.h"

#define NO_NODE UINT32_MAX
#define SEVERAL_COLUMNS (UINT32_MAX - 1)

static void add_node(struct v8_tree *tree, const json_t *object, uint32_t parent)
{
    tree->importer->place = tree->nodes.count;
    uint32_t id = document_index(tree->importer, json_object_get(object, "id"), "its id");
    uint32_t *index = map_at(&tree->by_id, id, 0);
    if (*index != MAP_ABSENT)
        importer_fail(tree->importer, "the id %u is used twice", id);
    *index = (uint32_t)tree->nodes.count;
    array_push(&tree->nodes, (struct v8_node){.object = object, .id = id, .parent = parent});
}

uint32_t v8_tree_find(const struct v8_tree *tree, const json_t *value)
{
    uint32_t id = document_index(tree->importer, value, "a node's id");
    uint32_t index = map_get(&tree->by_id, id, 0);
    return index != MAP_ABSENT ? index : importer_fail(tree->importer, "no node has the id %u", id);
}

static void adopt(struct v8_tree *tree, uint32_t parent, uint32_t child)
{
    struct v8_node *node = &tree->nodes.items[child];
    if (node->parent != NO_NODE && node->parent != parent)
        importer_fail(tree->importer, "the node with id %u has two parents", node->id);
    node->parent = parent;
}

static void link_nodes(struct v8_tree *tree)
{
    for (uint32_t i = 0; i < tree->nodes.count && !tree->importer->failed; i++) {
        const json_t *object = tree->nodes.items[i].object;
        const json_t *children = json_object_get(object, "children");
        tree->importer->place = i;
        if (children)
            document_array(tree->importer, object, "children");
        if (json_object_get(object, "parent"))
            adopt(tree, v8_tree_find(tree, json_object_get(object, "parent")), i);
        for (size_t j = 0; j < json_array_size(children); j++) {
            const json_t *child = json_array_get(children, j);
            if (json_is_object(child))
                add_node(tree, child, i);
            else
                adopt(tree, i, v8_tree_find(tree, child));
        }
    }
}

static const json_t *frame_of(const struct v8_node *node)
{
    const json_t *frame = json_object_get(node->object, "callFrame");
    return frame ? frame : node->object;
}

bool v8_node_is_named(const struct v8_node *node, const char *name)
{
    return strcmp(document_string(frame_of(node), "functionName"), name) == 0;
}

/* Takes the string. */
static const char *lasting(struct v8_tree *tree, char *string)
{
    const char *kept = names_raw(&tree->importer->profile->code.names, string, strlen(string));
    free(string);
    return kept;
}

/* Code from a string has no address, and Chrome's tools call it by its script's number. */
static const char *file_of(struct v8_tree *tree, const json_t *frame)
{
    const char *url = document_string(frame, "url");
    const json_t *id = json_object_get(frame, "scriptId");
    double script =
        json_is_string(id) ? strtod(json_string_value(id), NULL) : json_number_value(id);
    return lasting(tree, !*url && script > 0 ? memory_format("VM%.0f", script)
                                             : path_from_url(memory_copy_string(url)));
}

static void read_source(struct v8_tree *tree, struct v8_node *node)
{
    const json_t *frame = frame_of(node);
    int first = frame == node->object;
    const char *name = json_string_value(json_object_get(frame, "functionName"));
    if (!name)
        importer_fail(tree->importer, "the node with id %u has no functionName", node->id);
    node->source =
        (struct source_frame){.name = lasting(tree, memory_copy_string(name ? name : "")),
                              .file = file_of(tree, frame),
                              .declared_line = document_line(frame, "lineNumber", first),
                              .is_lasting = true};
    node->source.is_script = *node->source.file;
    node->column = document_line(frame, "columnNumber", first);
}

/* Anonymous functions are named as in a recording. Minified code has many functions of one name on
 * one line, and only then does a name need its column. */
static char *full_name(const struct v8_node *node, bool needs_column)
{
    const struct source_frame *source = &node->source;
    const char *file = path_base_name(source->file);
    if (needs_column && *source->name)
        return memory_format("%s (%s:%u:%u)", source->name, file, source->declared_line,
                             node->column);
    if (needs_column)
        return memory_format("(anonymous %s:%u:%u)", file, source->declared_line, node->column);
    if (!*source->name && source->is_script && !source->declared_line)
        return memory_format("(anonymous %s)", file);
    if (!*source->name && source->is_script)
        return memory_format("(anonymous %s:%u)", file, source->declared_line);
    return memory_copy_string(*source->name ? source->name : "(anonymous)");
}

static uint32_t *column_on_line(struct map *columns, const struct source_frame *source)
{
    return map_at(columns, hash_pair((uintptr_t)source->name, (uintptr_t)source->file),
                  source->declared_line);
}

static void name_nodes(struct v8_tree *tree)
{
    struct map columns = {0};
    for (size_t i = 0; i < tree->nodes.count && !tree->importer->failed; i++) {
        struct v8_node *node = &tree->nodes.items[i];
        tree->importer->place = i;
        read_source(tree, node);
        uint32_t *column = column_on_line(&columns, &node->source);
        *column = *column == MAP_ABSENT || *column == node->column ? node->column : SEVERAL_COLUMNS;
    }
    for (size_t i = 0; i < tree->nodes.count && !tree->importer->failed; i++) {
        struct v8_node *node = &tree->nodes.items[i];
        bool needs_column =
            node->source.is_script && *column_on_line(&columns, &node->source) == SEVERAL_COLUMNS;
        node->source.name = lasting(tree, full_name(node, needs_column));
    }
    map_free(&columns);
}

uint32_t v8_tree_stack_at(struct v8_tree *tree, const struct v8_node *node, uint32_t line)
{
    if (node->parent == NO_NODE && v8_node_is_named(node, "(root)"))
        return 0;
    struct source_frame source = node->source;
    source.line = line;
    uint32_t callers = node->parent == NO_NODE ? 0 : tree->nodes.items[node->parent].stack;
    return importer_stack(tree->importer, callers, importer_location(tree->importer, &source, 1));
}

static void find_stack(struct v8_tree *tree, uint32_t index)
{
    struct v8_node *nodes = tree->nodes.items;
    tree->importer->place = index;
    for (; index != NO_NODE && !nodes[index].has_stack; index = nodes[index].parent) {
        if (nodes[index].is_visited) {
            importer_fail(tree->importer, "the node with id %u is in a cycle", nodes[index].id);
            return;
        }
        nodes[index].is_visited = true;
        array_push(&tree->path, index);
    }
    while (tree->path.count) {
        struct v8_node *node = &nodes[tree->path.items[--tree->path.count]];
        node->stack = v8_tree_stack_at(tree, node, 0);
        node->has_stack = true;
    }
}

bool v8_tree_read(struct v8_tree *tree, const json_t *profile)
{
    struct importer *importer = tree->importer;
    const json_t *head = json_object_get(profile, "head");
    const json_t *nodes = head ? NULL : document_array(importer, profile, "nodes");
    importer->place_noun = "node";
    if (head)
        add_node(tree, head, NO_NODE);
    for (size_t i = 0; i < json_array_size(nodes); i++)
        add_node(tree, json_array_get(nodes, i), NO_NODE);
    link_nodes(tree);
    name_nodes(tree);
    for (uint32_t i = 0; i < tree->nodes.count && !importer->failed; i++)
        find_stack(tree, i);
    importer->place_noun = NULL;
    return !importer->failed;
}

void v8_tree_free(struct v8_tree *tree)
{
    array_free(&tree->nodes);
    array_free(&tree->path);
    map_free(&tree->by_id);
}
