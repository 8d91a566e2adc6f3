#include "base/namespaces.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/proc_files.h"
#include "base/text.h"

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
    struct text status = {0};
    proc_read(pid, "status", &status);
    int64_t innermost = proc_last_number(&status, "NStgid:");
    text_free(&status);
    return innermost < 0 ? pid : (pid_t)innermost;
}

struct identity namespaces_identify(pid_t pid)
{
    return (struct identity){namespaces_number(pid, "pid"), innermost_pid(pid)};
}

static void guests_read(struct guests *guests)
{
    if (guests->is_read)
        return;
    guests->is_read = true;
    uint32_t own_namespace = namespaces_number(getpid(), "pid");
    struct pids pids = proc_list_pids();
    for (size_t i = 0; i < pids.list.count; i++) {
        pid_t pid = pids.list.items[i];
        uint32_t pid_namespace = namespaces_number(pid, "pid");
        if (pid_namespace && pid_namespace != own_namespace)
            array_push(&guests->list, (struct guest){{pid_namespace, innermost_pid(pid)}, pid});
    }
    array_free(&pids.list);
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
