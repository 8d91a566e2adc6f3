/* The running descendants of a process, as /proc shows them now. */
#ifndef PROF_INGEST_OFFSPRING_H
#define PROF_INGEST_OFFSPRING_H

#include "base/proc_files.h"

#include <sys/types.h>

/* Each comes after its parent. Those in `strangers` are left out, with their own descendants. The
 * caller frees the list. */
struct pids offspring_of(pid_t ancestor, const struct pids *strangers);

#endif
