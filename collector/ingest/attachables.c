#include "ingest/attachables.h"

#include <unistd.h>

#include "ingest/inquiry.h"

static int compare_processes(const void *left, const void *right)
{
    const struct shim_socket *first = left;
    const struct shim_socket *second = right;
    if (first->pid != second->pid)
        return COMPARE(first->pid, second->pid);
    if (first->identity.pid_namespace != second->identity.pid_namespace)
        return COMPARE(first->identity.pid_namespace, second->identity.pid_namespace);
    return COMPARE(first->identity.own_pid, second->identity.own_pid);
}

/* A worker that gave up root keeps the socket that it made before. */
static bool is_attachable(const struct shim_socket *shim, struct procfs_process *process)
{
    struct stat status;
    if (shim->pid == getpid() || !discovery_inspect(shim, &status))
        return false;
    if (!shim->pid) {
        inquiry_describe(shim, process);
        return true;
    }
    return procfs_describe(shim->pid, process) && process->pid == shim->pid &&
           !process->has_ended &&
           (status.st_uid == process->uid || status.st_uid == 0 || shim->is_inside) &&
           (geteuid() == 0 || geteuid() == process->uid);
}

/* Frees the sockets. */
static void describe_each_once(struct attachables *found, struct shim_sockets *sockets,
                               const struct identity *unseen)
{
    discovery_locate_all(sockets);
    array_sort(&sockets->list, compare_processes);
    *found = (struct attachables){0};
    const struct shim_socket *listed = NULL;
    for (size_t i = 0; i < sockets->list.count; i++) {
        const struct shim_socket *shim = &sockets->list.items[i];
        struct procfs_process process;
        bool is_listed = listed && (shim->pid ? listed->pid == shim->pid
                                              : identity_equals(listed->identity, shim->identity));
        bool is_wanted = !unseen || (!shim->pid && identity_equals(shim->identity, *unseen));
        if (is_listed || !is_wanted || !is_attachable(shim, &process))
            continue;
        array_push(&found->list, process);
        listed = shim;
    }
    discovery_free(sockets);
}

bool attachables_list(struct attachables *found, const char *directory, struct error *error)
{
    struct shim_sockets sockets = {0};
    bool ok = discovery_add_usual(&sockets, directory, error);
    describe_each_once(found, &sockets, NULL);
    return ok;
}

void attachables_list_unseen(struct attachables *found, const char *directory,
                             struct identity wanted)
{
    struct shim_sockets sockets = {0};
    struct error unfit_folder;
    char *folder = discovery_folder(directory);
    discovery_add_folder(&sockets, folder, &unfit_folder);
    describe_each_once(found, &sockets, &wanted);
    free(folder);
}
