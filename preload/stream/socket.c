#include "stream/socket.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/clock.h"
#include "base/message.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"
#include "wire/control.h"

enum { SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC, USUAL_OVERFLOW_UID = 65534, LINE_BYTES = 64 };

static struct sockaddr_un own_address;
static struct socket_identity trusted;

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

static bool is_own_user(uid_t uid)
{
    return uid == (uid_t)sys(SYS_geteuid) && !stands_for_anyone(uid);
}

static bool is_dumpable(void)
{
    return sys(SYS_prctl, PR_GET_DUMPABLE) == 1;
}

static uid_t peer_user(int fd)
{
    struct ucred peer = {.uid = (uid_t)-1};
    socklen_t size_bytes = sizeof peer;
    sys(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &size_bytes);
    return peer.uid;
}

/* NULL if the user may see this process's data, and otherwise why not. */
static const char *objection_to_user(uid_t uid)
{
    if (uid == 0)
        return NULL;
    if (!is_own_user(uid))
        return CONTROL_REFUSED_USER;
    return is_dumpable() ? NULL : CONTROL_REFUSED_PROTECTED;
}

static struct socket_identity identity_of(const struct stat *status)
{
    uint64_t changed_ns = (uint64_t)status->st_ctim.tv_sec * US_PER_SECOND * NS_PER_US +
                          (uint64_t)status->st_ctim.tv_nsec;
    return (struct socket_identity){status->st_dev, status->st_ino, changed_ns,
                                    status->st_uid == 0};
}

struct socket_identity socket_identify(const char *path)
{
    struct stat status = {0};
    bool is_trusted = sys(SYS_stat, path, &status) == 0 && S_ISSOCK(status.st_mode) &&
                      (status.st_uid == 0 || is_own_user(status.st_uid));
    return is_trusted ? identity_of(&status) : (struct socket_identity){0};
}

void socket_trust(struct socket_identity identity)
{
    trusted = identity;
}

static int connect_to(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    text_format(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = (int)sys(SYS_socket, AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
    long result = fd < 0 ? fd : sys(SYS_connect, fd, &address, sizeof address);
    if (result == 0)
        return fd;
    sys_close(&fd);
    return (int)result;
}

/* It connects through the descriptor that it checked, since the path could be changed meanwhile. */
static int connect_if_trusted(const char *path)
{
    char link[LINE_BYTES];
    struct stat status = {0};
    int file = (int)sys(SYS_open, path, O_PATH | O_CLOEXEC);
    sys(SYS_fstat, file, &status);
    struct socket_identity found = identity_of(&status);
    bool is_trusted = trusted.changed_ns && found.changed_ns == trusted.changed_ns &&
                      found.inode == trusted.inode && found.device == trusted.device &&
                      (trusted.is_roots || is_dumpable());
    text_format(link, sizeof link, "/proc/thread-self/fd/%d", file);
    int fd = is_trusted ? connect_to(link) : -EACCES;
    sys_close(&file);
    return fd;
}

int socket_connect(const char *path)
{
    int fd = connect_to(path);
    if (fd < 0)
        return fd;
    uid_t uid = peer_user(fd);
    if (!objection_to_user(uid))
        return fd;
    sys_close(&fd);
    return stands_for_anyone(uid) ? connect_if_trusted(path) : -EACCES;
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
    const char *objection = fd >= 0 ? objection_to_user(peer_user(fd)) : NULL;
    if (!objection)
        return fd;
    socket_refuse(fd, objection);
    return -EACCES;
}
