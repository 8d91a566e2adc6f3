#include "stream/socket.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/message.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"
#include "wire/control.h"

enum { SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC, USUAL_OVERFLOW_UID = 65534, LINE_BYTES = 64 };

static struct sockaddr_un own_address;

/* In a user namespace, every user who is not mapped appears as this one. */
static bool stands_for_anyone(uid_t uid)
{
    char line[LINE_BYTES];
    const char *cursor = line;
    bool known = sys_read_text("/proc/sys/kernel/overflowuid", line, sizeof line) > 0;
    if (uid != (known ? text_read_decimal(&cursor) : USUAL_OVERFLOW_UID))
        return false;
    /* Where every user is mapped, it is only the user "nobody". */
    cursor = line;
    sys_read_text("/proc/self/uid_map", line, sizeof line);
    text_skip_words(&cursor, 2);
    return text_read_decimal(&cursor) != UINT32_MAX;
}

/* NULL if the peer may see this process's data, and otherwise why not. */
static const char *objection_to_peer(int fd)
{
    struct ucred peer = {0};
    socklen_t size_bytes = sizeof peer;
    if (sys(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &size_bytes) != 0)
        return CONTROL_REFUSED_USER;
    if (peer.uid == 0)
        return NULL;
    if (peer.uid != (uid_t)sys(SYS_geteuid) || stands_for_anyone(peer.uid))
        return CONTROL_REFUSED_USER;
    return sys(SYS_prctl, PR_GET_DUMPABLE) == 1 ? NULL : CONTROL_REFUSED_PROTECTED;
}

int socket_connect(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    text_format(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = (int)sys(SYS_socket, AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
    long result = fd < 0 ? fd : sys(SYS_connect, fd, &address, sizeof address);
    if (result == 0 && objection_to_peer(fd))
        result = -EACCES;
    if (result == 0)
        return fd;
    sys_close(&fd);
    return (int)result;
}

static long prepare_folder(const char *folder)
{
    struct stat status = {0};
    long result = sys(SYS_lstat, folder, &status);
    if (result == -ENOENT) {
        if (sys(SYS_mkdir, folder, S_IRWXU) == 0)
            sys(SYS_chmod, folder, S_IRWXU);
        result = sys(SYS_lstat, folder, &status);
    }
    if (result != 0)
        return result;
    if (!S_ISDIR(status.st_mode))
        return -ENOTDIR;
    bool ours = status.st_uid == (uid_t)sys(SYS_geteuid);
    return ours && !(status.st_mode & (S_IWGRP | S_IWOTH)) ? 0 : -EPERM;
}

static void name_folder(char folder[sizeof own_address.sun_path])
{
    if (target.settings.directory)
        text_format(folder, sizeof own_address.sun_path, "%s", target.settings.directory);
    else
        text_format(folder, sizeof own_address.sun_path, "%s/" CONTROL_FOLDER_PREFIX "%ld",
                    target.temporary_folder, sys(SYS_geteuid));
}

const char *socket_find_server(void)
{
    static char path[sizeof own_address.sun_path];
    char folder[sizeof path];
    name_folder(folder);
    int fd = text_format(path, sizeof path, "%s/" CONTROL_SERVE_SOCKET, folder)
                 ? socket_connect(path)
                 : -1;
    /* A server whose queue is full is busy, not gone. */
    bool is_there = fd >= 0 || fd == -EAGAIN;
    sys_close(&fd);
    return is_there ? path : NULL;
}

int socket_listen(void)
{
    char folder[sizeof own_address.sun_path];
    int fd = -1;
    long result = -ENAMETOOLONG;
    name_folder(folder);
    own_address.sun_family = AF_UNIX;
    if (text_format(own_address.sun_path, sizeof own_address.sun_path,
                    "%s/" CONTROL_SOCKET_PREFIX "%d-%lx-%lx" CONTROL_SOCKET_SUFFIX, folder,
                    target.pid, target.stream_id, (unsigned long)target.pid_namespace))
        result = prepare_folder(folder);
    if (result == 0)
        result = fd = (int)sys(SYS_socket, AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (result >= 0)
        result = sys(SYS_bind, fd, &own_address, sizeof own_address);
    if (result == 0)
        result = sys(SYS_listen, fd, CONTROL_MAX_COLLECTORS);
    if (result == 0) {
        message_debug("collectors can attach at %s", own_address.sun_path);
        return fd;
    }
    message_debug("no collector can attach: %s: %s; set PROF_DIR to a short path that only this "
                  "user can write to",
                  folder, message_cause(result));
    sys_close(&fd);
    return fd;
}

void socket_stop_listening(int *fd)
{
    if (*fd >= 0)
        sys(SYS_unlink, own_address.sun_path);
    sys_close(fd);
}

bool socket_send_descriptor(int fd, uint8_t byte, int carried)
{
    union control_loan loan = {.header = {.cmsg_len = CMSG_LEN(sizeof carried),
                                          .cmsg_level = SOL_SOCKET,
                                          .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&loan.header), &carried, sizeof carried);
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &loan,
                             .msg_controllen = sizeof loan};
    return sys(SYS_sendmsg, fd, &message, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

void socket_refuse(int fd, const char *line)
{
    message_debug("a collector was %s", line);
    sys(SYS_sendto, fd, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT);
    sys_close(&fd);
}

int socket_accept(int listener)
{
    int fd = (int)sys(SYS_accept4, listener, NULL, NULL, SOCKET_FLAGS);
    const char *objection = fd >= 0 ? objection_to_peer(fd) : NULL;
    if (!objection)
        return fd;
    socket_refuse(fd, objection);
    return -EACCES;
}
