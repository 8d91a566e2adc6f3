/* Asks the kernel's sock_diag interface about a socket to which the helper has no descriptor. */
#ifndef PROF_SAMPLE_SOCKET_DIAG_H
#define PROF_SAMPLE_SOCKET_DIAG_H

#include <netinet/in.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

union socket_address {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
    struct sockaddr_un local;
    char terminated[sizeof(struct sockaddr_un) + 1];
};

/* The address is the peer's, or the socket's own if it has no peer. */
typedef void socket_visitor(uint32_t inode, const union socket_address *address);

/* `protocol` is the kernel's name for it, such as "TCPv6". The kernel finds an internet socket only
 * by listing them all, so the visitor also meets those that come before the one that is wanted. */
void socket_diag_find(const char *protocol, uint32_t inode, socket_visitor *visit);

#endif
