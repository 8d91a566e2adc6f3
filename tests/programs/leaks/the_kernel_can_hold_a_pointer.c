/* Keeps blocks only in the kernel, or only behind pointers with tags, and loses one of 77 bytes. */
#include <linux/io_uring.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "node.h"

static volatile uintptr_t tagged[50];

FRAME void post(int fd)
{
    void *message = node_new(64, NULL);
    CHECK(write(fd, "!", 1) == 1 && write(fd, &message, sizeof message) == sizeof message);
}

/* Containers often forbid io_uring. */
FRAME void queue_request(void)
{
    struct io_uring_params parameters = {0};
    int ring = (int)syscall(SYS_io_uring_setup, 4, &parameters);
    if (ring < 0)
        return;
    struct io_uring_sqe *requests =
        mmap(NULL, 4 * sizeof *requests, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);
    CHECK(requests != MAP_FAILED);
    requests->user_data = (uintptr_t)node_new(64, NULL);
}

FRAME void keep(void)
{
    int set = epoll_create1(0);
    for (size_t i = 0; i < LENGTH(tagged); i++) {
        struct epoll_event event = {EPOLLIN, {.ptr = node_new(64, NULL)}};
        CHECK(epoll_ctl(set, EPOLL_CTL_ADD, eventfd(0, 0), &event) == 0);
        tagged[i] = (uintptr_t)node_new(64, NULL) | UINT64_C(0xbeef) << 48 | 1;
    }
    stack_t stack = {.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
    CHECK(sigaltstack(&stack, NULL) == 0);

    timer_t timer;
    struct sigevent expiry = {.sigev_value.sival_ptr = node_new(64, NULL), .sigev_signo = SIGALRM};
    CHECK(timer_create(CLOCK_MONOTONIC, &expiry, &timer) == 0);

    int ends[2];
    CHECK(pipe(ends) == 0);
    post(ends[1]);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    post(ends[1]);
}

int main(void)
{
    keep();
    queue_request();
    USE(node_new(77, NULL));
    return 0;
}
