/* The first connection of an attach: to the process that the user named. */
#ifndef PROF_INGEST_APPROACH_H
#define PROF_INGEST_APPROACH_H

#include "ingest/link.h"

struct approach {
    struct procfs_process process;
    struct control_message greeting; /* The attach message. */
    struct shim_socket socket;
    int link; /* Its stream has begun, and none of it has been read. */
};

/* Fill in the greeting first. Waits a few seconds at most for the shim's answer. `directory` is
 * PROF_DIR, or NULL. Close it whether or not it succeeds. */
bool approach_open(struct approach *approach, const char *pid_or_name, const char *directory,
                   bool show_secrets, struct error *error);

void approach_close(struct approach *approach);

#endif
