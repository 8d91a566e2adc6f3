#include "sample/socket_name.h"

#include <sys/stat.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/compiler.h"
#include "base/descriptor.h"
#include "base/sys.h"
#include "base/task_path.h"
#include "base/text.h"
#include "sample/socket_diag.h"

enum {
    IPV6_GROUPS = 8,
    IPV4_IN_IPV6_OFFSET = 12,
    PROTOCOL_BYTES = 32,
    CACHED_NAMES = 1024,
    /* Searches take at most one part in this of a core, after a burst that may borrow from the
     * next few seconds. */
    SEARCH_SHARE = 200,
    BURST_US = 5 * US_PER_SECOND
};

struct cached_name {
    uint32_t inode;
    char name[sizeof(union socket_address)];
};

static struct cached_name *cache;
static uint64_t searches_paid_until_us;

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

static void add_address(struct text *text, const union socket_address *address)
{
    if (address->any.sa_family == AF_UNIX) {
        const char *path = address->terminated + offsetof(struct sockaddr_un, sun_path);
        if (!path[0] && path[1])
            text_add(text, "@%s", path + 1);
        else
            text_add(text, "%s", path);
        return;
    }
    if (address->any.sa_family == AF_INET)
        add_ipv4(text, (const uint8_t *)&address->ipv4.sin_addr);
    else if (address->any.sa_family != AF_INET6)
        return;
    else if (IN6_IS_ADDR_V4MAPPED(&address->ipv6.sin6_addr))
        add_ipv4(text, address->ipv6.sin6_addr.s6_addr + IPV4_IN_IPV6_OFFSET);
    else
        add_ipv6(text, &address->ipv6.sin6_addr);
    text_add(text, ":%d", __builtin_bswap16(address->ipv4.sin_port));
}

static void ask_socket(struct text *text, int fd, long system_call)
{
    union socket_address address = {.terminated = {0}};
    socklen_t size_bytes = sizeof address.local;
    if (sys(system_call, fd, &address, &size_bytes) == 0)
        add_address(text, &address);
}

static void remember(uint32_t inode, const union socket_address *address)
{
    struct cached_name *entry = &cache[inode % CACHED_NAMES];
    struct text text = text_over(entry->name, sizeof entry->name);
    entry->inode = inode;
    add_address(&text, address);
}

static void search(const char *link, uint32_t inode)
{
    char protocol[PROTOCOL_BYTES] = {0};
    uint64_t now_us = clock_now_us();
    if (searches_paid_until_us > now_us + BURST_US)
        return;
    uint64_t before_ns = clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    sys(SYS_getxattr, link, "system.sockprotoname", protocol, sizeof protocol - 1);
    socket_diag_find(protocol, inode, remember);
    uint64_t spent_us = (clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) / NS_PER_US;
    searches_paid_until_us = GREATER(searches_paid_until_us, now_us) + spent_us * SEARCH_SHARE;
}

/* Docker's default seccomp profile lends the helper no descriptor. */
static void look_up(struct text *text, int tid, int target_fd)
{
    struct stat status = {0};
    struct task_path link = task_path_of_descriptor(tid, "fd", target_fd);
    if (sys(SYS_stat, link.text, &status) != 0 || !S_ISSOCK(status.st_mode) ||
        (!cache && !(cache = arena_allocate(CACHED_NAMES * sizeof *cache))))
        return;
    const struct cached_name *entry = &cache[status.st_ino % CACHED_NAMES];
    if (entry->inode != status.st_ino)
        search(link.text, (uint32_t)status.st_ino);
    if (entry->inode == status.st_ino)
        text_add(text, "%s", entry->name);
}

void socket_name(int tid, int target_fd, char *name, size_t capacity)
{
    struct text text = text_over(name, capacity);
    int fd = descriptor_borrow(target_fd);
    if (fd < 0) {
        look_up(&text, tid, target_fd);
        return;
    }
    ask_socket(&text, fd, SYS_getpeername);
    if (!text.length)
        ask_socket(&text, fd, SYS_getsockname);
    sys_close(&fd);
}
