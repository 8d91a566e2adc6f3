/* Finds the sockets at which shims listen, without waking any shim.
 * A socket's name only claims a pid: whoever connects must check it. */
#ifndef PROF_INGEST_DISCOVERY_H
#define PROF_INGEST_DISCOVERY_H

#include <sys/stat.h>

#include "base/array.h"
#include "base/error.h"
#include "ingest/procfs.h"
#include "symbols/root.h"

struct shim_socket {
    char *path;
    uint64_t stream_id;
    struct identity identity;
    bool is_shims_path; /* The path is as the shim sees it. */
    /* These two are filled in by discovery_locate(). */
    pid_t pid;      /* 0 if the process is out of sight. */
    bool is_inside; /* The path is to be followed in that process's root. */
};

/* All zeros is an empty one. A socket may be listed twice. */
struct shim_sockets {
    ARRAY(struct shim_socket) list;
};

/* `directory`, which is PROF_DIR, or the usual folder if that is NULL. The caller frees it. */
char *discovery_folder(const char *directory);

/* Adds the folder's sockets, and removes the stale ones if it is this user's. Fails on a folder in
 * which someone else could have put them. One that does not exist is empty. */
bool discovery_add_folder(struct shim_sockets *sockets, const char *folder, struct error *error);

/* Adds those of a folder in a container. */
void discovery_add_inside(struct shim_sockets *sockets, const struct root *root,
                          const char *folder);

/* Adds every shim's socket that the kernel lists, whatever its folder, user and namespaces. */
void discovery_add_machine(struct shim_sockets *sockets);

/* Adds those of `directory`, which is PROF_DIR. If that is NULL, adds those of the usual folder and
 * of the machine. */
bool discovery_add_usual(struct shim_sockets *sockets, const char *directory, struct error *error);

void discovery_locate(struct shim_socket *shim, struct guests *guests);
void discovery_locate_all(struct shim_sockets *sockets);

/* A descriptor that names a located socket's file, or -1. */
int discovery_find(const struct shim_socket *shim);

/* False unless a located socket's file is within reach. */
bool discovery_inspect(const struct shim_socket *shim, struct stat *status);

/* Whether nothing listens at the path any more. */
bool discovery_is_gone(const char *path);

void discovery_free(struct shim_sockets *sockets);

#endif
