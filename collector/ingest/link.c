#include "ingest/link.h"

#include "base/strings.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static bool is_genuine(int link, pid_t pid)
{
    struct ucred peer;
    socklen_t length = sizeof peer;
    return getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
           (!pid || peer.pid == pid) && (peer.uid == geteuid() || peer.uid == 0 || geteuid() == 0);
}

/* In another user namespace root has no name, and is refused like any stranger. So this thread
 * alone calls as the shim's own user. */
static bool connect_as_known_user(int link, int socket_file, pid_t pid)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", socket_file);
    struct procfs_process process;
    bool is_disguised = pid && geteuid() == 0 && namespaces_differ(pid, "user") &&
                        procfs_describe(pid, &process) &&
                        syscall(SYS_setresuid, -1, process.uid, -1) == 0;
    bool is_connected = connect(link, (const struct sockaddr *)&address, sizeof address) == 0;
    if (is_disguised)
        syscall(SYS_setresuid, -1, 0, -1);
    return is_connected;
}

int link_connect(const struct shim_socket *shim)
{
    int socket_file = discovery_find(shim);
    if (socket_file < 0)
        return -1;
    int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool is_connected = link >= 0 && connect_as_known_user(link, socket_file, shim->pid);
    int cause = is_connected ? EPERM : errno;
    close(socket_file);
    if (is_connected && is_genuine(link, shim->pid))
        return link;
    if (link >= 0)
        close(link);
    errno = cause;
    return -1;
}

bool link_send(int link, struct control_message message)
{
    message.marker = CONTROL_MARKER;
    return send(link, &message, sizeof message, MSG_NOSIGNAL) == sizeof message;
}

enum link_answer link_peek(int link, char refusal[LINK_REFUSAL_BYTES])
{
    ssize_t got = recv(link, refusal, LINK_REFUSAL_BYTES - 1, MSG_PEEK);
    if (got <= 0)
        return got < 0 && (errno == EAGAIN || errno == EINTR) ? LINK_SILENT : LINK_CLOSED;
    refusal[got] = '\0';
    return string_starts_with(refusal, "refused: ") ? LINK_REFUSED : LINK_STREAMS;
}
