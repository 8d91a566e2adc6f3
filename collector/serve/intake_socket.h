/* The socket at which shims find the server. */
#ifndef PROF_SERVE_INTAKE_SOCKET_H
#define PROF_SERVE_INTAKE_SOCKET_H

#include "store/folder.h"

/* A listener that does not block, or -1. It makes a missing folder and replaces a stale socket.
 * With `is_usual`, the folder is the shims' own, and must be fit for that. */
int intake_socket_open(const char *path, bool is_usual, gid_t group, struct error *error);

#endif
