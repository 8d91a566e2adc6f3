#include "sample/socket_name.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/descriptor.h"
#include "base/sys.h"
#include "base/text.h"

enum { IPV6_GROUPS = 8, IPV4_IN_IPV6_OFFSET = 12 };

union address {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
    struct sockaddr_un local;
    char terminated[sizeof(struct sockaddr_un) + 1];
};

static void add_ipv4(struct text *text, const uint8_t *bytes)
{
    text_add(text, "%d.%d.%d.%d", bytes[0], bytes[1], bytes[2], bytes[3]);
}

/* The first run of zero groups is written as "::". */
static void add_ipv6(struct text *text, const struct in6_addr *address)
{
    int group = 0;
    text_add(text, "[");
    for (; group < IPV6_GROUPS && address->s6_addr16[group]; group++)
        text_add(text, group ? ":%lx" : "%lx", (long)__builtin_bswap16(address->s6_addr16[group]));
    if (group < IPV6_GROUPS)
        text_add(text, ":");
    int first_zero = group;
    while (group < IPV6_GROUPS && !address->s6_addr16[group])
        group++;
    if (group == IPV6_GROUPS && first_zero < IPV6_GROUPS)
        text_add(text, ":");
    for (; group < IPV6_GROUPS; group++)
        text_add(text, ":%lx", (long)__builtin_bswap16(address->s6_addr16[group]));
    text_add(text, "]");
}

static void add_address(struct text *text, int fd, long system_call)
{
    union address address = {.terminated = {0}};
    socklen_t size_bytes = sizeof address.local;
    if (sys(system_call, fd, &address, &size_bytes) != 0)
        return;
    if (address.any.sa_family == AF_UNIX) {
        const char *path = address.terminated + offsetof(struct sockaddr_un, sun_path);
        if (!path[0] && path[1])
            text_add(text, "@%s", path + 1);
        else
            text_add(text, "%s", path);
        return;
    }
    if (address.any.sa_family == AF_INET)
        add_ipv4(text, (const uint8_t *)&address.ipv4.sin_addr);
    else if (address.any.sa_family != AF_INET6)
        return;
    else if (IN6_IS_ADDR_V4MAPPED(&address.ipv6.sin6_addr))
        add_ipv4(text, address.ipv6.sin6_addr.s6_addr + IPV4_IN_IPV6_OFFSET);
    else
        add_ipv6(text, &address.ipv6.sin6_addr);
    text_add(text, ":%d", __builtin_bswap16(address.ipv4.sin_port));
}

void socket_name(int target_fd, char *name, size_t capacity)
{
    struct text text = text_over(name, capacity);
    int fd = descriptor_borrow(target_fd);
    add_address(&text, fd, SYS_getpeername);
    if (!text.length)
        add_address(&text, fd, SYS_getsockname);
    sys_close(&fd);
}
