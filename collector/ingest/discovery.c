#include "ingest/discovery.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/memory.h"
#include "wire/control.h"

enum { DECIMAL = 10, HEX = 16 };

static bool parse_path(const char *path, struct shim_socket *shim)
{
    const char *name = path_base_name(path);
    if (!string_starts_with(name, CONTROL_SOCKET_PREFIX) ||
        strlen(path) >= sizeof(struct sockaddr_un){0}.sun_path)
        return false;
    char *end;
    long pid = strtol(name + strlen(CONTROL_SOCKET_PREFIX), &end, DECIMAL);
    if (pid <= 0 || pid > INT_MAX || *end != '-' || !isxdigit((unsigned char)end[1]))
        return false;
    *shim = (struct shim_socket){.pid = (pid_t)pid, .stream_id = strtoull(end + 1, &end, HEX)};
    return strcmp(end, CONTROL_SOCKET_SUFFIX) == 0;
}

static void add(struct shim_sockets *sockets, struct shim_socket shim, const char *path)
{
    shim.path = memory_copy_string(path);
    array_push(&sockets->list, shim);
}

/* A datagram socket cannot connect to a shim, so no shim sees this. But the error tells a name that
 * is bound from one that is not, even before the shim has called listen(). */
static bool is_stale(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    bool is_unbound = connect(probe, (const struct sockaddr *)&address, sizeof address) != 0 &&
                      errno == ECONNREFUSED;
    close(probe);
    return is_unbound;
}

static void add_or_sweep(struct shim_sockets *sockets, const char *path, bool may_sweep)
{
    struct shim_socket shim;
    struct stat status;
    if (!parse_path(path, &shim) || lstat(path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    if (!is_stale(path))
        add(sockets, shim, path);
    else if (may_sweep)
        unlink(path);
}

static bool refuse_folder(const char *folder, const char *reason, struct error *error)
{
    error_set(error, "cannot look for shims in %s: %s", folder, reason);
    return error_advise(error, "Set PROF_DIR, for the program and for prof, to a folder that only "
                               "you can write to.");
}

bool discovery_add_folder(struct shim_sockets *sockets, const char *folder, struct error *error)
{
    struct stat status;
    if (lstat(folder, &status) != 0)
        return errno == ENOENT || refuse_folder(folder, strerror(errno), error);
    if (!S_ISDIR(status.st_mode))
        return refuse_folder(folder, "it is not a folder", error);
    bool is_own = status.st_uid == geteuid();
    if (!is_own && geteuid() != 0)
        return refuse_folder(folder, "it belongs to another user", error);
    if (status.st_mode & (S_IWGRP | S_IWOTH))
        return refuse_folder(folder, "other users can write to it", error);
    DIR *listing = opendir(folder);
    if (!listing)
        return refuse_folder(folder, strerror(errno), error);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char *path = memory_format("%s/%s", folder, entry->d_name);
        add_or_sweep(sockets, path, is_own);
        free(path);
    }
    closedir(listing);
    return true;
}

void discovery_add_machine(struct shim_sockets *sockets)
{
    struct text table = {0};
    procfs_read_path("/proc/net/unix", &table);
    for (char *rest = table.bytes; rest;) {
        const char *line = strsep(&rest, "\n");
        const char *path = strchr(line, '/');
        struct shim_socket shim;
        /* Connections that were accepted bear the name too, but lack the listener's flag. */
        if (path && path > line && path[-1] == ' ' && strstr(line, " 00010000 0001 01 ") &&
            parse_path(path, &shim))
            add(sockets, shim, path);
    }
    text_free(&table);
}

char *discovery_folder(const char *directory)
{
    if (directory)
        return memory_copy_string(directory);
    const char *temporary = getenv("TMPDIR");
    return memory_format("%s/" CONTROL_FOLDER_PREFIX "%u",
                         temporary && *temporary == '/' ? temporary : "/tmp", geteuid());
}

bool discovery_add_usual(struct shim_sockets *sockets, const char *directory, struct error *error)
{
    char *folder = discovery_folder(directory);
    bool ok = discovery_add_folder(sockets, folder, error);
    free(folder);
    if (!directory)
        discovery_add_machine(sockets);
    return ok;
}

void discovery_free(struct shim_sockets *sockets)
{
    for (size_t i = 0; i < sockets->list.count; i++)
        free(sockets->list.items[i].path);
    array_free(&sockets->list);
}

static int compare_pids(const void *left, const void *right)
{
    return COMPARE(((const struct shim_socket *)left)->pid,
                   ((const struct shim_socket *)right)->pid);
}

/* A worker that gave up root keeps the socket that it made before. */
static bool is_attachable(const struct shim_socket *shim, struct procfs_process *process)
{
    struct stat status;
    return shim->pid != getpid() && lstat(shim->path, &status) == 0 &&
           procfs_describe(shim->pid, process) && process->pid == shim->pid &&
           !process->has_ended && (status.st_uid == process->uid || status.st_uid == 0) &&
           (geteuid() == 0 || geteuid() == process->uid);
}

bool discovery_list(struct attachables *found, const char *directory, struct error *error)
{
    struct shim_sockets sockets = {0};
    bool ok = discovery_add_usual(&sockets, directory, error);
    array_sort(&sockets.list, compare_pids);
    *found = (struct attachables){0};
    for (size_t i = 0; i < sockets.list.count; i++) {
        const struct shim_socket *shim = &sockets.list.items[i];
        struct procfs_process process;
        bool is_listed = found->list.count && array_last(&found->list)->pid == shim->pid;
        if (!is_listed && is_attachable(shim, &process))
            array_push(&found->list, process);
    }
    discovery_free(&sockets);
    return ok;
}
