/* Makes prof the subreaper of the commands that it runs, so that it learns the CPU time of the
 * processes that nobody else waits for. For `prof compare`. */
#ifndef PROF_INGEST_ORPHANS_H
#define PROF_INGEST_ORPHANS_H

#include <stdint.h>

#include "ingest/offspring.h"

struct orphans {
    int64_t cpu_us;        /* Of those that were reaped. The caller may reset it. */
    struct pids strangers; /* The children that prof had before, which are no command's. */
};

/* Call it before any command is forked. */
void orphans_adopt(struct orphans *orphans);
void orphans_free(struct orphans *orphans);

/* Reaps the children that have ended, but for `command`, which may be 0. Call it at each SIGCHLD:
 * a script that waits for a pid to vanish would wait on a zombie for ever. */
void orphans_reap(struct orphans *orphans, pid_t command);

/* Reaps too. Call it when no command is running. */
bool orphans_are_running(struct orphans *orphans);

#endif
