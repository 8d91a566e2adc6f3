/* Waits on a "tcp", "udp", "local" or "listening" socket, and prints the address that names it. */
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "harmless/witness.h"

enum { WAIT_US = 400000 };

union address {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_un local;
};

static int new_socket(int family, int type)
{
    struct timeval timeout = {0, WAIT_US};
    int fd = socket(family, type, 0);
    CHECK(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    return fd;
}

static void wait_on(int family, int type, bool as_server)
{
    union address address = {.ipv4 = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    socklen_t size_bytes = sizeof address;
    if (family == AF_UNIX)
        address = (union address){.local = {AF_UNIX, "server.sock"}};
    int server = new_socket(family, type);
    CHECK(bind(server, &address.any, sizeof address.local) == 0);
    CHECK(getsockname(server, &address.any, &size_bytes) == 0);
    CHECK(type == SOCK_DGRAM || listen(server, 1) == 0);
    if (family == AF_UNIX)
        printf("%s\n", address.local.sun_path);
    else
        printf("127.0.0.1:%d\n", ntohs(address.ipv4.sin_port));

    char byte;
    int client = new_socket(family, type);
    if (!as_server) {
        CHECK(connect(client, &address.any, size_bytes) == 0);
        CHECK(type == SOCK_DGRAM || accept(server, NULL, NULL) >= 0);
    }
    CHECK((as_server ? accept(server, NULL, NULL) : read(client, &byte, 1)) == -1);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    wait_on(strcmp(argv[1], "local") == 0 ? AF_UNIX : AF_INET,
            strcmp(argv[1], "udp") == 0 ? SOCK_DGRAM : SOCK_STREAM,
            strcmp(argv[1], "listening") == 0);
}
