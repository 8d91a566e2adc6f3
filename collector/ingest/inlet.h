/* Reads the bytes of one shim's connection, in order: those in the socket, and those of a backlog
 * that the shim handed over in a file. Nothing here blocks. */
#ifndef PROF_INGEST_INLET_H
#define PROF_INGEST_INLET_H

#include <stdbool.h>
#include <sys/types.h>

struct inlet {
    int socket;
    int backlog; /* -1 unless one is being read. */
    off_t position;
    off_t end;
};

/* Takes a connection that does not block. */
struct inlet inlet_over(int socket);

/* As read(). It fails with EBADMSG if what was handed over is not a backlog. */
ssize_t inlet_read(struct inlet *inlet, void *bytes, size_t capacity);

/* The socket is not readable for what is left of a backlog, so read on until this is false. */
bool inlet_is_in_backlog(const struct inlet *inlet);

void inlet_close(struct inlet *inlet);

/* As accept(), for a connection that does not block. It fails with EMFILE while there are still a
 * few descriptors left, because the kernel discards a backlog that it has no descriptor for. */
int inlet_accept(int listener);

/* As read(), for a socket. Also gives the descriptor that came with the last byte, or -1. */
ssize_t inlet_receive(int socket, void *bytes, size_t capacity, int *descriptor);

#endif
