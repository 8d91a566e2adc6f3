/* Names one of the target's sockets, for the helper thread. */
#ifndef PROF_SAMPLE_SOCKET_NAME_H
#define PROF_SAMPLE_SOCKET_NAME_H

#include <stddef.h>

/* Writes the peer's address, or the socket's own if it has no peer, or else nothing. */
void socket_name(int tid, int target_fd, char *name, size_t capacity);

#endif
