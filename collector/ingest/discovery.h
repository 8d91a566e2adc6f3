/* Finds the sockets at which shims listen, without waking any shim.
 * A socket's name only claims a pid: whoever connects must check it. */
#ifndef PROF_INGEST_DISCOVERY_H
#define PROF_INGEST_DISCOVERY_H

#include "base/array.h"
#include "base/error.h"
#include "ingest/procfs.h"

struct shim_socket {
    char *path;
    uint64_t stream_id;
    pid_t pid;
};

/* All zeros is an empty one. A socket may be listed twice. */
struct shim_sockets {
    ARRAY(struct shim_socket) list;
};

struct attachables {
    ARRAY(struct procfs_process) list; /* In order of pid. */
};

/* `directory`, which is PROF_DIR, or the usual folder if that is NULL. The caller frees it. */
char *discovery_folder(const char *directory);

/* Adds the folder's sockets, and removes the stale ones if it is this user's. Fails on a folder in
 * which someone else could have put them. One that does not exist is empty. */
bool discovery_add_folder(struct shim_sockets *sockets, const char *folder, struct error *error);

/* Adds every shim's socket that the kernel lists, whatever its folder and user. */
void discovery_add_machine(struct shim_sockets *sockets);

/* Adds those of `directory`, which is PROF_DIR. If that is NULL, adds those of the usual folder and
 * of the machine. */
bool discovery_add_usual(struct shim_sockets *sockets, const char *directory, struct error *error);

void discovery_free(struct shim_sockets *sockets);

/* The processes behind the usual sockets that this user may attach to. On failure it still has
 * those found elsewhere. The caller frees the list. */
bool discovery_list(struct attachables *found, const char *directory, struct error *error);

#endif
