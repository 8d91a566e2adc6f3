/* Which namespaces a process is in, and what it calls itself there. A pid is one in prof's own
 * view unless it is called `own_pid`. */
#ifndef PROF_BASE_NAMESPACES_H
#define PROF_BASE_NAMESPACES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"

/* A process as it knows itself, which is the same from wherever it is seen. */
struct identity {
    uint32_t pid_namespace; /* 0 if it could not tell, which is taken for prof's own. */
    pid_t own_pid;
};

struct guest {
    struct identity identity;
    pid_t pid;
};

/* The processes in pid namespaces below prof's that this user may inspect. All zeros is one that
 * has not been read yet. */
struct guests {
    ARRAY(struct guest) list;
    bool is_read;
};

/* A namespace that is unknown matches any. */
bool identity_equals(struct identity first, struct identity second);

/* The number of its "pid", "mnt", "net" or "user" namespace; 0 if it is gone or may not be
 * inspected. */
uint32_t namespaces_number(pid_t pid, const char *kind);

/* False too if the process may not be inspected. */
bool namespaces_differ(pid_t pid, const char *kind);

bool namespaces_is_foreign(uint32_t pid_namespace);

struct identity namespaces_identify(pid_t pid);

/* The pid of that process; 0 if it is out of sight. Reads the list when it is first needed. */
pid_t guests_find(struct guests *guests, struct identity identity);

void guests_free(struct guests *guests);

#endif
