/* The files as one process sees them, and as its user may read them. The paths that it names are
 * not trusted. A root keeps the process's mounts alive, so it still works once the process is gone.
 * Any thread may open files in it. */
#ifndef PROF_SYMBOLS_ROOT_H
#define PROF_SYMBOLS_ROOT_H

#include <stdbool.h>
#include <sys/types.h>

struct root;

/* NULL if the process is gone, or may not be inspected. */
struct root *root_new(pid_t pid);

/* prof's own files, as that user with no groups. For a process that is gone. */
struct root *root_new_local(uid_t uid);

void root_free(struct root *root);

bool root_equals(const struct root *root, const struct root *other);

/* Whether a path can mean another file there than it does to prof. */
bool root_is_foreign(const struct root *root);

/* Whether it has prof's own mounts, if perhaps under a chroot. */
bool root_shares_mounts(const struct root *root);

/* Its user, by the number that prof sees on that user's files. */
uid_t root_uid(const struct root *root);

/* A descriptor for reading a regular file, or -1. No link or `..` leads out of the root. */
int root_open(const struct root *root, const char *path);

/* Removes a name, as the root's user. */
bool root_unlink(const struct root *root, const char *path);

/* A descriptor that only names what is at the path, of any type; or -1. */
int root_find(const struct root *root, const char *path);

#endif
