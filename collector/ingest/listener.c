#include "ingest/listener.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/permissions.h"
#include "ingest/inlet.h"

enum {
    MAX_TEMPORARY_FOLDER_BYTES = 80,
    SECRET_WORDS = 2,
    MAX_FOLDER_BEFORE_SECRET_BYTES = 55,
    EVERYONE_WRITES = S_IRUSR | S_IWUSR | S_IWGRP | S_IWOTH,
    EVERYONE_ENTERS = S_IRWXU | S_IXGRP | S_IXOTH
};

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

static bool suits_all_users(const char *folder)
{
    return geteuid() == 0 && strlen(folder) <= MAX_FOLDER_BEFORE_SECRET_BYTES &&
           access(folder, W_OK) == 0 && permissions_let_all(folder, S_IXOTH);
}

/* /proc/net/unix shows everyone the name that a socket was bound to, so it is given another. */
static bool open_to_all_users(struct listener *listener)
{
    uint64_t secret[SECRET_WORDS];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret)
        return false;
    char *path =
        memory_format("%s/%016" PRIx64 "%016" PRIx64, listener->folder, secret[0], secret[1]);
    if (rename(listener->path, path) != 0) {
        free(path);
        return false;
    }
    free(listener->path);
    listener->path = path;
    return chmod(path, EVERYONE_WRITES) == 0 && chmod(listener->folder, EVERYONE_ENTERS) == 0;
}

bool listener_open(struct listener *listener, struct error *error)
{
    const char *place = listener_temporary_folder();
    if (!suits_all_users(place) && suits_all_users("/tmp"))
        place = "/tmp";
    *listener = (struct listener){.descriptor = -1};
    listener->folder = memory_format("%s/prof-record-XXXXXX", place);
    if (!mkdtemp(listener->folder))
        return fail(listener, error);
    listener->path = memory_format("%s/socket", listener->folder);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", listener->path);
    listener->descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener->descriptor < 0 ||
        bind(listener->descriptor, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener->descriptor, SOMAXCONN) != 0 ||
        (suits_all_users(place) && !open_to_all_users(listener)))
        return fail(listener, error);
    return true;
}

int listener_accept(const struct listener *listener)
{
    return inlet_accept(listener->descriptor);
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
