/* What must happen around any exec, for the hook on syscall() to share. */
#ifndef PROF_HOOKS_EXEC_H
#define PROF_HOOKS_EXEC_H

#include <stdbool.h>

struct exec_attempt {
    bool ended_stream;
    bool was_announced;
    bool blocked_signal;
};

struct exec_attempt exec_begin(const char *path, char *const arguments[],
                               char *const environment[]);

/* Leaves errno alone, and returns -1. */
int exec_failed(struct exec_attempt attempt);

#endif
