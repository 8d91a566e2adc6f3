/* Asks a shim what /proc and its root would tell, when its process is out of sight: as from a
 * container that shares only the folder of sockets. Each waits 2 s at most. */
#ifndef PROF_INGEST_INQUIRY_H
#define PROF_INGEST_INQUIRY_H

#include "ingest/discovery.h"

/* False if the shim does not answer. The process then has only what the socket tells. */
bool inquiry_describe(const struct shim_socket *shim, struct procfs_process *process);

/* A descriptor of the binary with that build id, from that process's shim in the usual folder; or
 * -1. `directory` is PROF_DIR, or NULL. The caller must check what it was given. */
int inquiry_borrow_binary(const char *directory, struct identity owner, const char *build_id);

#endif
