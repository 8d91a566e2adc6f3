#include "sample/socket_diag.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <string.h>

#include "base/compiler.h"
#include "base/sys.h"
#include "base/text.h"

enum { REPLY_BYTES = 2 * PAGE_BYTES };

struct request {
    struct nlmsghdr header;
    union {
        struct inet_diag_req_v2 internet;
        struct unix_diag_req local;
    };
};

struct search {
    uint32_t inode;
    socket_visitor *visit;
    uint32_t peer_inode;
    union socket_address address;
};

/* Returns false when it wants no more. */
typedef bool reply_reader(const struct nlmsghdr *reply, struct search *search);

static void ask(struct request *request, reply_reader *read_reply, struct search *search)
{
    _Alignas(struct nlmsghdr) char buffer[REPLY_BYTES] = {0};
    int fd = (int)sys(SYS_socket, AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
    request->header.nlmsg_len = sizeof *request;
    request->header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
    request->header.nlmsg_flags |= NLM_F_REQUEST;
    bool goes_on = sys(SYS_write, fd, request, sizeof *request) > 0;
    for (long left; goes_on && (left = sys(SYS_read, fd, buffer, sizeof buffer)) > 0;) {
        for (struct nlmsghdr *reply = (struct nlmsghdr *)buffer; goes_on && NLMSG_OK(reply, left);
             reply = NLMSG_NEXT(reply, left))
            goes_on = reply->nlmsg_type == SOCK_DIAG_BY_FAMILY && read_reply(reply, search);
    }
    sys_close(&fd);
}

static bool read_internet_socket(const struct nlmsghdr *reply, struct search *search)
{
    const struct inet_diag_msg *socket = NLMSG_DATA(reply);
    const struct inet_diag_sockid *ends = &socket->id;
    const void *host = ends->idiag_dport ? ends->idiag_dst : ends->idiag_src;
    union socket_address address = {
        .ipv6 = {.sin6_family = socket->idiag_family,
                 .sin6_port = ends->idiag_dport ? ends->idiag_dport : ends->idiag_sport}};
    if (socket->idiag_family == AF_INET)
        memcpy(&address.ipv4.sin_addr, host, sizeof address.ipv4.sin_addr);
    else
        memcpy(&address.ipv6.sin6_addr, host, sizeof address.ipv6.sin6_addr);
    search->visit(socket->idiag_inode, &address);
    return socket->idiag_inode != search->inode;
}

/* A name replaces any that was found before. */
static bool read_local_socket(const struct nlmsghdr *reply, struct search *search)
{
    long left = (long)reply->nlmsg_len - (long)NLMSG_SPACE(sizeof(struct unix_diag_msg));
    struct rtattr *field =
        (struct rtattr *)((char *)reply + NLMSG_SPACE(sizeof(struct unix_diag_msg)));
    for (; RTA_OK(field, left); field = RTA_NEXT(field, left)) {
        if (field->rta_type == UNIX_DIAG_PEER)
            memcpy(&search->peer_inode, RTA_DATA(field), sizeof search->peer_inode);
        if (field->rta_type != UNIX_DIAG_NAME)
            continue;
        char *path = search->address.local.sun_path;
        size_t capacity = sizeof search->address.local.sun_path;
        memset(path, 0, capacity);
        memcpy(path, RTA_DATA(field), LESSER(RTA_PAYLOAD(field), capacity));
    }
    return false;
}

static void find_local_socket(uint32_t inode, struct search *search)
{
    struct request request = {.local = {AF_UNIX, .udiag_ino = inode,
                                        .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_PEER,
                                        .udiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
    ask(&request, read_local_socket, search);
}

void socket_diag_find(const char *protocol, uint32_t inode, socket_visitor *visit)
{
    struct search search = {inode, visit, .address.terminated = {0}};
    bool is_tcp = text_starts_with(protocol, "TCP");
    if (text_starts_with(protocol, "UNIX")) {
        search.address.any.sa_family = AF_UNIX;
        find_local_socket(inode, &search);
        if (search.peer_inode)
            find_local_socket(search.peer_inode, &search);
        visit(inode, &search.address);
    } else if (is_tcp || text_starts_with(protocol, "UDP")) {
        struct request request = {.header.nlmsg_flags = NLM_F_DUMP,
                                  .internet = {strchr(protocol, '6') ? AF_INET6 : AF_INET,
                                               is_tcp ? IPPROTO_TCP : IPPROTO_UDP,
                                               .idiag_states = ~(1U << TCP_TIME_WAIT)}};
        ask(&request, read_internet_socket, &search);
    }
}
