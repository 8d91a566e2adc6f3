#include "ingest/inlet.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wire/control.h"

enum { SPARE_DESCRIPTORS_SHARE = 8 };

struct inlet inlet_over(int socket)
{
    return (struct inlet){.socket = socket, .backlog = -1};
}

ssize_t inlet_receive(int socket, void *bytes, size_t capacity, int *descriptor)
{
    union control_loan loan = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, capacity},
                             .msg_iovlen = 1,
                             .msg_control = &loan,
                             .msg_controllen = CMSG_LEN(sizeof *descriptor)};
    ssize_t got = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    *descriptor = -1;
    if (got > 0 && loan.header.cmsg_type == SCM_RIGHTS &&
        loan.header.cmsg_len == CMSG_LEN(sizeof *descriptor))
        memcpy(descriptor, CMSG_DATA(&loan.header), sizeof *descriptor);
    return got;
}

/* Only a memfd can have these seals, so reading it can neither block nor go on for ever. */
static bool measure_backlog(struct inlet *inlet)
{
    struct stat status;
    int seals = fcntl(inlet->backlog, F_GET_SEALS);
    if (seals < 0 || (seals & CONTROL_HANDOVER_SEALS) != CONTROL_HANDOVER_SEALS ||
        fstat(inlet->backlog, &status) != 0)
        return false;
    inlet->position = lseek(inlet->backlog, 0, SEEK_CUR);
    inlet->end = status.st_size;
    return inlet->position >= 0 && inlet->end - inlet->position <= CONTROL_HANDOVER_MAX_BYTES;
}

static void close_backlog(struct inlet *inlet)
{
    if (inlet->backlog >= 0)
        close(inlet->backlog);
    inlet->backlog = -1;
}

ssize_t inlet_read(struct inlet *inlet, void *bytes, size_t capacity)
{
    ssize_t got;
    if (inlet_is_in_backlog(inlet)) {
        got = pread(inlet->backlog, bytes, capacity, inlet->position);
        inlet->position = got > 0 ? inlet->position + got : inlet->end;
    } else {
        got = inlet_receive(inlet->socket, bytes, capacity, &inlet->backlog);
        if (inlet_is_in_backlog(inlet) && !measure_backlog(inlet)) {
            close_backlog(inlet);
            errno = EBADMSG;
            return -1;
        }
    }
    if (inlet->position >= inlet->end)
        close_backlog(inlet);
    return got;
}

bool inlet_is_in_backlog(const struct inlet *inlet)
{
    return inlet->backlog >= 0;
}

void inlet_close(struct inlet *inlet)
{
    close_backlog(inlet);
    close(inlet->socket);
    inlet->socket = -1;
}

/* A new descriptor takes the lowest free number. */
int inlet_accept(int listener)
{
    struct rlimit limit;
    int lowest_free = fcntl(listener, F_DUPFD_CLOEXEC, 0);
    if (lowest_free < 0)
        return -1;
    close(lowest_free);
    getrlimit(RLIMIT_NOFILE, &limit);
    if ((rlim_t)lowest_free < limit.rlim_cur - limit.rlim_cur / SPARE_DESCRIPTORS_SHARE)
        return accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    errno = EMFILE;
    return -1;
}
