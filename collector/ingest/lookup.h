/* From the pid or the name that a user typed to one running process. */
#ifndef PROF_INGEST_LOOKUP_H
#define PROF_INGEST_LOOKUP_H

#include "base/error.h"
#include "ingest/procfs.h"

/* A name is that of a process with a shim, of its program, or else of its script. One that fits a
 * process and its descendants means that process. `directory` is PROF_DIR, or NULL. */
bool lookup_process(const char *pid_or_name, const char *directory, struct procfs_process *process,
                    struct error *error);

#endif
