/* The helper's Unix sockets, and whom it trusts at their other ends. None of them blocks. */
#ifndef PROF_STREAM_SOCKET_H
#define PROF_STREAM_SOCKET_H

#include <stdbool.h>
#include <stdint.h>

/* Tells a collector's socket from any that is later put in its place, since nobody can choose when
 * a file last changed. All zeroes is none. */
struct socket_identity {
    uint64_t device;
    uint64_t inode;
    uint64_t changed_ns;
    bool is_roots;
};

/* None unless the socket is this user's or root's. */
struct socket_identity socket_identify(const char *path);

/* In a user namespace the collector's user may have no name. This socket is trusted even there. */
void socket_trust(struct socket_identity identity);

/* A connection to a collector of this user's or root's, or -errno: -EAGAIN if its queue is full. */
int socket_connect(const char *path);

/* For start-up: the socket of a `prof serve` that is running, or NULL. */
const char *socket_find_server(void);

/* Lets collectors find this shim. A negative number if they cannot. */
int socket_listen(void);
void socket_stop_listening(int *fd);

/* The next collector that may attach, or a negative number. Others are told why not. */
int socket_accept(int listener);

/* Sends one byte, which carries a copy of the descriptor. */
bool socket_send_descriptor(int fd, uint8_t byte, int carried);

/* Says one of the CONTROL_REFUSED lines, and hangs up. */
void socket_refuse(int fd, const char *line);

#endif
