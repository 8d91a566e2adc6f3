/* What a process or a thread is called when it is the root of a graph. */
#ifndef PROF_ANALYSIS_GROUP_NAMES_H
#define PROF_ANALYSIS_GROUP_NAMES_H

#include "analysis/query.h"
#include "profile/profile.h"

/* Another container may use the same ids, so names give its pid namespace. 0 for the first
 * process's. */
uint32_t group_foreign_namespace(const struct profile *profile, const struct process *process);

/* The name of the root frame that a grouping gives to a thread, without an id if another tool's
 * file gives none. The caller frees it. */
char *group_name(const struct profile *profile, enum grouping group_by,
                 const struct thread *thread);

#endif
