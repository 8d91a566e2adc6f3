/* PROF_TREE, through which the first shim of a process tree tells the others what it chose. */
#ifndef PROF_HOOKS_TREE_VARIABLE_H
#define PROF_HOOKS_TREE_VARIABLE_H

#include <stdbool.h>
#include <stdint.h>

#include "stream/socket.h"

struct tree {
    bool inherited;
    uint64_t seccomp_filters; /* How many the first process ran under. */
    uint64_t first_pid;
    uint64_t start_us;
    struct socket_identity collector; /* As the first process found it. */
    const char *file_path;            /* NULL if it records to no file. */
    const char *server;               /* The socket of `prof serve`, if it streams there. */
    bool is_passed_over;              /* By PROF_SESSION_RATE. */
};

/* Whether the tree's first process ran under fewer filters than this. Makes no system call. */
bool tree_variable_predates_filters(uint64_t seccomp_filters);

/* A process whose PROF_OUTPUT differs from its parent's starts a tree of its own. */
struct tree tree_variable_read(void);

/* Also makes the shim's path in LD_PRELOAD absolute, for children that change directory. */
void tree_variable_publish(struct tree tree, const char *shim_path);

/* The last entry with that prefix. NULL if there is none, or if any pointer is bad. */
char *const *tree_variable_find(char *const *environment, const char *prefix);

/* Whether a program with this environment gets the shim, and can find where the stream goes. */
bool tree_variable_is_passed_on(char *const *environment);

#endif
