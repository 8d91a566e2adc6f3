#include "ingest/offspring.h"

#include "base/proc_files.h"
#include "ingest/procfs.h"

struct kinship {
    pid_t pid;
    pid_t parent_pid;
};

struct census {
    ARRAY(struct kinship) list;
};

static bool is_among(const struct pids *pids, pid_t pid)
{
    for (size_t i = 0; i < pids->list.count; i++) {
        if (pids->list.items[i] == pid)
            return true;
    }
    return false;
}

static struct census take_census(const struct pids *strangers)
{
    struct census census = {0};
    struct pids pids = proc_list_pids();
    for (size_t i = 0; i < pids.list.count; i++) {
        pid_t pid = pids.list.items[i];
        if (!is_among(strangers, pid))
            array_push(&census.list, (struct kinship){pid, procfs_parent(pid)});
    }
    array_free(&pids.list);
    return census;
}

static void add_children(struct pids *found, const struct census *census, pid_t parent_pid)
{
    for (size_t i = 0; i < census->list.count; i++) {
        const struct kinship *kinship = &census->list.items[i];
        struct procfs_process process;
        if (kinship->parent_pid == parent_pid && procfs_describe(kinship->pid, &process) &&
            !process.has_ended)
            array_push(&found->list, kinship->pid);
    }
}

struct pids offspring_of(pid_t ancestor, const struct pids *strangers)
{
    struct census census = take_census(strangers);
    struct pids found = {0};
    add_children(&found, &census, ancestor);
    for (size_t i = 0; i < found.list.count && found.list.count < census.list.count; i++)
        add_children(&found, &census, found.list.items[i]);
    array_free(&census.list);
    return found;
}
