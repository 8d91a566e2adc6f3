/* The call tree that V8's CPU and heap profiles share. Its nodes come as a list, or nested under
 * "head". It borrows the JSON. */
#ifndef PROF_IMPORT_V8_TREE_H
#define PROF_IMPORT_V8_TREE_H

#include "import/document.h"

struct v8_node {
    const json_t *object;
    struct source_frame source;
    uint32_t column; /* From 1; 0 if unknown. */
    uint32_t id;
    uint32_t parent;
    uint32_t stack;
    bool is_visited;
    bool has_stack;
};

/* Starts as all zeros but for the importer. */
struct v8_tree {
    struct importer *importer;
    ARRAY(struct v8_node) nodes;
    struct map by_id;
    ARRAY(uint32_t) path;
};

/* Gives every node its stack. False if the importer has failed. */
bool v8_tree_read(struct v8_tree *tree, const json_t *profile);

/* The index of the node with an id; 0 after a failure. */
uint32_t v8_tree_find(const struct v8_tree *tree, const json_t *value);

/* The node's stack, ending at a line of its function; 0 stands for the first. */
uint32_t v8_tree_stack_at(struct v8_tree *tree, const struct v8_node *node, uint32_t line);

bool v8_node_is_named(const struct v8_node *node, const char *name);

void v8_tree_free(struct v8_tree *tree);

#endif
