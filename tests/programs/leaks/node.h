/* What the leaking programs build their structures from. */
#ifndef PROF_TESTS_LEAKS_NODE_H
#define PROF_TESTS_LEAKS_NODE_H

#include <string.h>

#include "target.h"

struct node {
    struct node *next;
    void *payload;
};

/* Zeroed, so that nothing an earlier block left behind counts as a pointer. */
INLINE struct node *node_new(size_t size_bytes, struct node *next)
{
    struct node *node = (struct node *)calloc(1, size_bytes);
    CHECK(node);
    node->next = next;
    USE(node);
    return node;
}

#endif
