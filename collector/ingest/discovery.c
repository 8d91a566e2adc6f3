#include "ingest/discovery.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/proc_files.h"
#include "base/strings.h"
#include "wire/control.h"

enum { MAX_ENTRIES_INSIDE = 65536 };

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
    *shim = (struct shim_socket){.identity.own_pid = (pid_t)pid,
                                 .stream_id = strtoull(end + 1, &end, HEXADECIMAL)};
    if (*end == '-')
        shim->identity.pid_namespace = (uint32_t)strtoul(end + 1, &end, HEXADECIMAL);
    return strcmp(end, CONTROL_SOCKET_SUFFIX) == 0;
}

static void add(struct shim_sockets *sockets, struct shim_socket shim, const char *path)
{
    shim.path = memory_copy_string(path);
    array_push(&sockets->list, shim);
}

/* A datagram socket cannot connect to a shim, so no shim sees this. But the error tells a name that
 * is bound from one that is not, even before the shim has called listen(). */
bool discovery_is_gone(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    bool is_unbound = connect(probe, (const struct sockaddr *)&address, sizeof address) != 0 &&
                      (errno == ECONNREFUSED || errno == ENOENT);
    close(probe);
    return is_unbound;
}

static void add_or_sweep(struct shim_sockets *sockets, const char *path, bool may_sweep)
{
    struct shim_socket shim;
    struct stat status;
    if (!parse_path(path, &shim) || lstat(path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    if (!discovery_is_gone(path))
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

static void add_shims_path(struct shim_sockets *sockets, const char *path)
{
    struct shim_socket shim;
    if (!parse_path(path, &shim))
        return;
    shim.is_shims_path = true;
    add(sockets, shim, path);
}

void discovery_add_inside(struct shim_sockets *sockets, const struct root *root, const char *folder)
{
    int found = root_find(root, folder);
    if (found < 0)
        return;
    char *link = memory_format("/proc/self/fd/%d", found);
    DIR *listing = opendir(link);
    size_t count = 0;
    for (const struct dirent *entry;
         listing && count++ < MAX_ENTRIES_INSIDE && (entry = readdir(listing));) {
        char *path = memory_format("%s/%s", folder, entry->d_name);
        add_shims_path(sockets, path);
        free(path);
    }
    if (listing)
        closedir(listing);
    free(link);
    close(found);
}

static void add_listeners(struct shim_sockets *sockets, char *table)
{
    for (char *rest = table; rest;) {
        const char *line = strsep(&rest, "\n");
        const char *path = strchr(line, '/');
        /* Connections that were accepted bear the name too, but lack the listener's flag. */
        if (path && path > line && path[-1] == ' ' && strstr(line, " 00010000 0001 01 "))
            add_shims_path(sockets, path);
    }
}

/* Each network namespace has a table of its own. */
void discovery_add_machine(struct shim_sockets *sockets)
{
    struct text table = {0};
    struct map seen = {0};
    proc_read_path("/proc/net/unix", &table);
    add_listeners(sockets, table.bytes);
    *map_at(&seen, namespaces_number(getpid(), "net"), 0) = true;
    struct pids pids = proc_list_pids();
    for (size_t i = 0; i < pids.list.count; i++) {
        pid_t pid = pids.list.items[i];
        uint32_t network = namespaces_number(pid, "net");
        if (!network || map_get(&seen, network, 0) != MAP_ABSENT ||
            !proc_read(pid, "net/unix", &table))
            continue;
        *map_at(&seen, network, 0) = true;
        add_listeners(sockets, table.bytes);
    }
    array_free(&pids.list);
    map_free(&seen);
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

void discovery_locate(struct shim_socket *shim, struct guests *guests)
{
    shim->pid = guests_find(guests, shim->identity);
    shim->is_inside = shim->is_shims_path && shim->pid && namespaces_differ(shim->pid, "mnt");
}

void discovery_locate_all(struct shim_sockets *sockets)
{
    struct guests guests = {0};
    for (size_t i = 0; i < sockets->list.count; i++)
        discovery_locate(&sockets->list.items[i], &guests);
    guests_free(&guests);
}

int discovery_find(const struct shim_socket *shim)
{
    errno = ENOENT;
    if (!shim->is_inside)
        return shim->is_shims_path && !shim->pid ? -1 : open(shim->path, O_PATH | O_CLOEXEC);
    struct root *root = root_new(shim->pid);
    int found = root ? root_find(root, shim->path) : -1;
    root_free(root);
    return found;
}

bool discovery_inspect(const struct shim_socket *shim, struct stat *status)
{
    int found = discovery_find(shim);
    if (found < 0)
        return false;
    bool is_socket = fstat(found, status) == 0 && S_ISSOCK(status->st_mode);
    close(found);
    return is_socket;
}
