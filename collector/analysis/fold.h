/* A query's answer as a call tree of functions, which is what a flame graph draws.
 * Symbols must have been resolved. A fold borrows the profile's strings. */
#ifndef PROF_ANALYSIS_FOLD_H
#define PROF_ANALYSIS_FOLD_H

#include "analysis/select.h"

/* Node 0 is the root, named "all". A parent has a lower index than its children, and siblings are
 * linked in order of name; a link of 0 means none. Inlined calls are nodes like any other. */
struct fold_node {
    uint32_t function; /* An index into the fold's functions. */
    uint32_t parent;
    uint32_t first_child;
    uint32_t next_sibling;
    bool is_inlined; /* In every sample. */
    struct cost self;
    struct cost total;
};

struct fold_function {
    struct function function;
    struct cost self;
    struct cost total; /* A stack counts once, however often it recurses. */
};

struct fold {
    enum type_id type;
    struct cost total;
    struct cost whole; /* These two are the selection's. */
    double unseen_variance;
    ARRAY(struct fold_node) nodes;
    ARRAY(struct fold_function) functions; /* Those that occur; 0 is the root's. */
    ARRAY(char *) group_names;
    uint32_t *entry_nodes; /* Where each entry of its selection went. */
};

struct fold *fold_new(const struct profile *profile, const struct query *query);
struct fold *fold_new_from(const struct profile *profile, const struct selection *selection,
                           enum grouping group_by);
void fold_free(struct fold *fold);

/* The node after this one, parents before children and siblings by name; 0 after the last.
 * Start from node 0 with a depth of 0. */
uint32_t fold_next(const struct fold *fold, uint32_t node, size_t *depth);

/* By node: whether it is its function's outermost call, so that recursion counts once. The root is
 * not. The caller frees them. */
bool *fold_find_outermost(const struct fold *fold);

/* Indices of the functions but the root's, by self cost and then total. The caller frees them. */
uint32_t *fold_rank_functions(const struct fold *fold);

#endif
