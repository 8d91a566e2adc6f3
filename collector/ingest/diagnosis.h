/* Why a process cannot be attached to, and what to do about it. Each gives false. */
#ifndef PROF_INGEST_DIAGNOSIS_H
#define PROF_INGEST_DIAGNOSIS_H

#include "base/error.h"
#include "ingest/procfs.h"
#include "profile/profile.h"

/* No shim of its own could be reached. For a process without one, the next step is the line that
 * starts it with one. */
bool diagnosis_unreachable(const struct procfs_process *process, bool show_secrets,
                           struct error *error);

/* The obstacle must be a real one. */
bool diagnosis_obstacle(const char *name, enum obstacle obstacle, struct error *error);

/* Its shim sent this line in place of a stream. */
bool diagnosis_refused(const struct procfs_process *process, const char *line, struct error *error);

/* Its shim listens, and sends nothing. */
bool diagnosis_silent(const struct procfs_process *process, struct error *error);

/* Adds the settings that put a command on standby, ready for a shell. `other_preloads` may be
 * NULL. */
bool diagnosis_add_standby_settings(struct text *line, const char *other_preloads,
                                    struct error *error);

#endif
