#include "serve/intake_socket.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/memory.h"

static bool fail(const char *path, struct error *error)
{
    error_set(error, "cannot make the socket %s: %s", path, strerror(errno));
    return error_advise(error, "Name another with --socket, or set PROF_DIR.");
}

static bool prepare_folder(const char *path, bool is_usual, gid_t group, struct error *error)
{
    char *copy = memory_copy_string(path);
    const char *folder = dirname(copy);
    struct stat status;
    bool ok = true;
    if (mkdir(folder, ACCESSPERMS) == 0 && group != STORE_NO_GROUP)
        ok = chown(folder, (uid_t)-1, group) == 0 || fail(path, error);
    if (ok && is_usual && lstat(folder, &status) == 0 &&
        (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
         status.st_mode & (S_IWGRP | S_IWOTH))) {
        error_set(error, "%s is not a folder that only you can write to", folder);
        ok = error_advise(error, "Set PROF_DIR to one that is, or name a --socket.");
    }
    free(copy);
    return ok;
}

static bool sweep(const struct sockaddr_un *address, struct error *error)
{
    const char *path = address->sun_path;
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (!S_ISSOCK(status.st_mode)) {
        error_set(error, "%s is there already, and is not a socket", path);
        return error_advise(error, "Name another --socket.");
    }
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool is_stale = connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
                    errno == ECONNREFUSED;
    close(probe);
    if (is_stale)
        return unlink(path) == 0 || fail(path, error);
    error_set(error, "another server is listening at %s", path);
    return error_advise(error, "Stop it, or name another --socket.");
}

int intake_socket_open(const char *path, bool is_usual, gid_t group, struct error *error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path) {
        errno = ENAMETOOLONG;
        fail(path, error);
        return -1;
    }
    memcpy(address.sun_path, path, strlen(path));
    if (!prepare_folder(path, is_usual, group, error) || !sweep(&address, error))
        return -1;
    mode_t mode = S_IRUSR | S_IWUSR | (group == STORE_NO_GROUP ? 0 : S_IRGRP | S_IWGRP);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool is_bound =
        listener >= 0 && bind(listener, (const struct sockaddr *)&address, sizeof address) == 0;
    if (is_bound && listen(listener, SOMAXCONN) == 0 && chown(path, (uid_t)-1, group) == 0 &&
        chmod(path, mode) == 0)
        return listener;
    fail(path, error);
    if (is_bound)
        unlink(path);
    if (listener >= 0)
        close(listener);
    return -1;
}
