/* What the shim takes from the environment at start-up, and leaves there for child processes. */
#ifndef PROF_HOOKS_ENVIRONMENT_H
#define PROF_HOOKS_ENVIRONMENT_H

#include <stdbool.h>
#include <stdint.h>

/* What the first shim of a process tree tells the others. */
struct tree {
    bool inherited;
    uint64_t seccomp_filters; /* How many the first process ran under. */
    uint64_t first_pid;
    uint64_t start_us;
    const char *file_path; /* NULL if it records to no file. */
    const char *server;    /* The socket of `prof serve`, if it streams there. */
    bool is_passed_over;   /* By PROF_SESSION_RATE. */
};

/* Whether the tree's first process ran under fewer filters than this. Makes no system call. */
bool environment_predates_filters(uint64_t seccomp_filters);

/* Fills in the target's settings, name and arguments. first_sp points at the argument count.
 * A process that starts a tree of its own stops counting as sandboxed: the user asked for it. */
void environment_read(uintptr_t first_sp);

bool environment_names_output(void);

/* A process whose PROF_OUTPUT differs from its parent's starts a tree of its own. */
struct tree environment_read_tree(void);

/* Also makes the shim's path in LD_PRELOAD absolute, for children that change directory. */
void environment_publish_tree(struct tree tree, const char *shim_path);

/* Whether a program with this environment gets the shim, and can find where the stream goes. */
bool environment_passes_shim_on(char *const *environment);

#endif
