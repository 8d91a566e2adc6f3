/* A Unix socket in a new folder, for shims to connect to. Only prof's own user can reach it, unless
 * that is root, whose command may go on as any user. Then whoever knows the socket's random name
 * can, which only the command's environment gives away. */
#ifndef PROF_INGEST_LISTENER_H
#define PROF_INGEST_LISTENER_H

#include "base/error.h"

struct listener {
    int descriptor; /* Does not block. */
    char *folder;
    char *path;
};

bool listener_open(struct listener *listener, struct error *error);

/* A connection that does not block; -1 when none is waiting, or with
 * errno set to EMFILE when others must be closed first. */
int listener_accept(const struct listener *listener);

/* Removes the socket's name, so that no one else can connect. Those waiting can be accepted. */
void listener_withdraw(struct listener *listener);

void listener_close(struct listener *listener);

/* TMPDIR if it is absolute, writable, short enough for a socket and fit for LD_PRELOAD; or /tmp. */
const char *listener_temporary_folder(void);

#endif
