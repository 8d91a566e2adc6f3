/* The helper's Unix sockets, and whom it trusts at their other ends. None of them blocks. */
#ifndef PROF_STREAM_SOCKET_H
#define PROF_STREAM_SOCKET_H

/* A connection to a collector of this user's or root's, or a negative number. */
int socket_connect(const char *path);

/* For start-up: the socket of a `prof serve` that is running, or NULL. */
const char *socket_find_server(void);

/* Lets collectors find this shim. A negative number if they cannot. */
int socket_listen(void);
void socket_stop_listening(int *fd);

/* The next collector that may attach, or a negative number. Others are told why not. */
int socket_accept(int listener);

/* Says one of the CONTROL_REFUSED lines, and hangs up. */
void socket_refuse(int fd, const char *line);

#endif
