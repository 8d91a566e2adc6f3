#include "symbols/roots.h"

/* Each holds two descriptors. */
enum { MAX_ROOTS = 256 };

/* Takes the root. */
static const struct root *intern(struct roots *roots, struct root *root)
{
    const struct root *known = NULL;
    for (size_t i = 0; root && !known && i < roots->distinct.count; i++) {
        if (root_equals(roots->distinct.items[i], root))
            known = roots->distinct.items[i];
    }
    if (!root || known || roots->distinct.count == MAX_ROOTS) {
        root_free(root);
        return known;
    }
    array_push(&roots->distinct, root);
    return root;
}

struct identity identity_of(const struct process *process)
{
    return (struct identity){process->pid_namespace, (pid_t)process->own_pid};
}

/* The pid of one that has ended may be another's by now. */
static void look_at(struct roots *roots, uint32_t index, struct guests *guests)
{
    const struct process *process = &roots->profile->processes.items[index];
    if (process->ending != PROCESS_UNFINISHED && process->ending != PROCESS_DETACHED)
        return;
    pid_t pid = guests_find(guests, identity_of(process));
    const struct root *root = pid > 0 ? intern(roots, root_new(pid)) : NULL;
    if (root)
        roots->by_process.items[index] = root;
}

void roots_expect(struct roots *roots, pid_t pid)
{
    roots->expected = namespaces_identify(pid);
    roots->expected_root = intern(roots, root_new(pid));
}

void roots_update(struct roots *roots)
{
    const struct profile *profile = roots->profile;
    struct guests guests = {0};
    while (roots->by_process.count < profile->processes.count) {
        uint32_t index = (uint32_t)roots->by_process.count;
        const struct process *process = &profile->processes.items[index];
        const struct process *parent = &profile->processes.items[process->parent];
        bool inherits = process->parent && process->parent < index &&
                        parent->pid_namespace == process->pid_namespace;
        const struct root *inherited = inherits ? roots->by_process.items[process->parent] : NULL;
        bool is_expected = identity_equals(roots->expected, identity_of(process));
        array_push(&roots->by_process, is_expected ? roots->expected_root : inherited);
        if (index && !inherits)
            look_at(roots, index, &guests);
    }
    guests_free(&guests);
}

static const struct root *latest_root_of(struct roots *roots, uint32_t process)
{
    struct guests guests = {0};
    roots_update(roots);
    if (!process)
        return NULL;
    look_at(roots, process, &guests);
    guests_free(&guests);
    const struct process *known = &roots->profile->processes.items[process];
    if (!roots->by_process.items[process] && !namespaces_is_foreign(known->pid_namespace))
        roots->by_process.items[process] = intern(roots, root_new_local(known->uid));
    return roots->by_process.items[process];
}

/* The sender chose the pid in its stream, which may be anyone's. */
const struct root *roots_as_user(struct roots *roots, uint32_t process, uid_t uid)
{
    const struct root *root = latest_root_of(roots, process);
    return root && root_uid(root) == uid ? root : intern(roots, root_new_local(uid));
}

const struct root *roots_of(struct roots *roots, uint32_t process)
{
    uid_t sender_uid = roots->profile->processes.items[process].sender_uid;
    return sender_uid ? roots_as_user(roots, process, sender_uid) : latest_root_of(roots, process);
}

pid_t roots_pid_of(const struct process *process, uid_t uid)
{
    struct guests guests = {0};
    pid_t pid = guests_find(&guests, identity_of(process));
    struct root *root = pid > 0 ? root_new(pid) : NULL;
    bool is_users = root && root_uid(root) == uid;
    root_free(root);
    guests_free(&guests);
    return is_users ? pid : 0;
}

int roots_open_for_all(const struct profile *profile, const char *path)
{
    struct root *root = root_new_local(profile->sender_uid);
    int descriptor = root_open(root, path);
    root_free(root);
    return descriptor;
}

void roots_free(struct roots *roots)
{
    for (size_t i = 0; i < roots->distinct.count; i++)
        root_free(roots->distinct.items[i]);
    array_free(&roots->distinct);
    array_free(&roots->by_process);
}
