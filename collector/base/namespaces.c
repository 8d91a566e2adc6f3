#include "base/namespaces.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

enum { DECIMAL = 10 };

bool identity_equals(struct identity first, struct identity second)
{
    return first.own_pid == second.own_pid && (first.pid_namespace == second.pid_namespace ||
                                               !first.pid_namespace || !second.pid_namespace);
}

uint32_t namespaces_number(pid_t pid, const char *kind)
{
    struct stat status;
    char *path = pid == getpid() ? memory_format("/proc/self/ns/%s", kind)
                                 : memory_format("/proc/%d/ns/%s", pid, kind);
    bool is_known = stat(path, &status) == 0;
    free(path);
    return is_known ? (uint32_t)status.st_ino : 0;
}

bool namespaces_differ(pid_t pid, const char *kind)
{
    uint32_t number = namespaces_number(pid, kind);
    return number && number != namespaces_number(getpid(), kind);
}

bool namespaces_is_foreign(uint32_t pid_namespace)
{
    return pid_namespace && pid_namespace != namespaces_number(getpid(), "pid");
}

/* The line gives its pid in each namespace, from that of /proc inwards. */
static pid_t innermost_pid(pid_t pid)
{
    char *path = memory_format("/proc/%d/status", pid);
    FILE *status = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;
    while (status && getline(&line, &capacity, status) > 0) {
        if (string_starts_with(line, "NStgid:\t"))
            pid = (pid_t)strtol(strrchr(line, '\t'), NULL, DECIMAL);
    }
    if (status)
        fclose(status);
    free(line);
    free(path);
    return pid;
}

struct identity namespaces_identify(pid_t pid)
{
    return (struct identity){namespaces_number(pid, "pid"), innermost_pid(pid)};
}

void guests_read(struct guests *guests)
{
    if (guests->is_read)
        return;
    guests->is_read = true;
    uint32_t own_namespace = namespaces_number(getpid(), "pid");
    DIR *listing = opendir("/proc");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, DECIMAL);
        uint32_t pid_namespace = pid > 0 ? namespaces_number(pid, "pid") : 0;
        if (pid_namespace && pid_namespace != own_namespace)
            array_push(&guests->list, (struct guest){{pid_namespace, innermost_pid(pid)}, pid});
    }
    if (listing)
        closedir(listing);
}

pid_t guests_find(struct guests *guests, struct identity identity)
{
    if (!namespaces_is_foreign(identity.pid_namespace))
        return identity.own_pid;
    guests_read(guests);
    for (size_t i = 0; i < guests->list.count; i++) {
        const struct guest *guest = &guests->list.items[i];
        if (identity_equals(guest->identity, identity))
            return guest->pid;
    }
    return 0;
}

void guests_free(struct guests *guests)
{
    array_free(&guests->list);
    guests->is_read = false;
}
