#include "ingest/listener.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/memory.h"
#include "ingest/inlet.h"

enum { MAX_TEMPORARY_FOLDER_BYTES = 80 };

const char *listener_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    bool is_usable = folder && folder[0] == '/' && strlen(folder) <= MAX_TEMPORARY_FOLDER_BYTES &&
                     !strpbrk(folder, " :$") && access(folder, W_OK | X_OK) == 0;
    return is_usable ? folder : "/tmp";
}

static bool fail(struct listener *listener, struct error *error)
{
    error_set(error, "cannot make a socket under %s: %s", listener_temporary_folder(),
              strerror(errno));
    listener_close(listener);
    return error_advise(error, "Set TMPDIR to a folder that you can write to.");
}

bool listener_open(struct listener *listener, struct error *error)
{
    *listener = (struct listener){.descriptor = -1};
    listener->folder = memory_format("%s/prof-record-XXXXXX", listener_temporary_folder());
    if (!mkdtemp(listener->folder))
        return fail(listener, error);
    listener->path = memory_format("%s/socket", listener->folder);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", listener->path);
    listener->descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener->descriptor < 0 ||
        bind(listener->descriptor, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener->descriptor, SOMAXCONN) != 0)
        return fail(listener, error);
    return true;
}

int listener_accept(const struct listener *listener)
{
    for (;;) {
        int connection = inlet_accept(listener->descriptor);
        if (connection < 0)
            return -1;
        struct ucred peer;
        socklen_t length = sizeof peer;
        if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
            (peer.uid == geteuid() || peer.uid == 0))
            return connection;
        close(connection);
    }
}

void listener_withdraw(struct listener *listener)
{
    if (listener->path) {
        unlink(listener->path);
        rmdir(listener->folder);
    }
    free(listener->path);
    free(listener->folder);
    listener->path = listener->folder = NULL;
}

void listener_close(struct listener *listener)
{
    listener_withdraw(listener);
    if (listener->descriptor >= 0)
        close(listener->descriptor);
    listener->descriptor = -1;
}
