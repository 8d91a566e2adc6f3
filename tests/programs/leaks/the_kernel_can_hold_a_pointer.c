/* Keeps 50 blocks only in an epoll set, and 50 only behind pointers with tags. */
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "node.h"

static volatile uintptr_t tagged[50];

int main(void)
{
    int set = epoll_create1(0);
    for (size_t i = 0; i < LENGTH(tagged); i++) {
        struct epoll_event event = {EPOLLIN, {.ptr = node_new(64, NULL)}};
        CHECK(epoll_ctl(set, EPOLL_CTL_ADD, eventfd(0, 0), &event) == 0);
        tagged[i] = (uintptr_t)node_new(64, NULL) | UINT64_C(0xbeef) << 48 | 1;
    }
    return 0;
}
