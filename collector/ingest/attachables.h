/* The processes behind the shims' sockets. Only one that is out of sight is connected to. */
#ifndef PROF_INGEST_ATTACHABLES_H
#define PROF_INGEST_ATTACHABLES_H

#include "base/error.h"
#include "ingest/procfs.h"

struct attachables {
    ARRAY(struct procfs_process) list; /* In order of pid, after those that are out of sight. */
};

/* Those behind the usual sockets that this user may attach to. `directory` is PROF_DIR, or NULL.
 * On failure it still has those found elsewhere. The caller frees the list. */
bool attachables_list(struct attachables *found, const char *directory, struct error *error);

/* Only those that are out of sight and know themselves so. A namespace of 0 stands for any. */
void attachables_list_unseen(struct attachables *found, const char *directory,
                             struct identity wanted);

#endif
