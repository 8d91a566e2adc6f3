/* Start-up's choices that hold for a whole process tree. Its first process makes them. */
#ifndef PROF_HOOKS_TREE_H
#define PROF_HOOKS_TREE_H

#include "hooks/tree_variable.h"

/* Whether PROF_SESSION_RATE leaves this tree alone. */
bool tree_is_passed_over(struct tree tree, uint64_t seccomp_filters, const char *shim_path);

/* Settles where the stream goes, and when it starts and ends. */
void tree_join(struct tree tree, uint64_t seccomp_filters, const char *shim_path);

#endif
