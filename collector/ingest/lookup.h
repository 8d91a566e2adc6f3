/* From the pid or the name that a user typed to one running process. */
#ifndef PROF_INGEST_LOOKUP_H
#define PROF_INGEST_LOOKUP_H

#include "base/error.h"
#include "ingest/procfs.h"

/* A name is that of a process with a shim, of its program, or else of its script. One that fits a
 * process and its descendants means that process. `directory` is PROF_DIR, or NULL. */
bool lookup_process(const char *pid_or_name, const char *directory, struct procfs_process *process,
                    struct error *error);

enum lookup_result { LOOKUP_FOUND, LOOKUP_NONE, LOOKUP_FAILED };

/* PID, or PID@NAMESPACE for a process that is out of sight. */
bool lookup_is_pid(const char *word);

/* By name only. The error is set unless one is found. */
enum lookup_result lookup_with_shim(const char *name, const char *directory,
                                    struct procfs_process *process, struct error *error);

/* By name, among all processes. The error is set only if several fit. */
enum lookup_result lookup_any(const char *name, struct procfs_process *process,
                              struct error *error);

#endif
