#include "symbols/root.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/namespaces.h"
#include "base/numbers.h"
#include "base/proc_files.h"
#include "base/strings.h"
#include "base/text.h"

enum { NOBODY = 65534, RENAME_RETRIES = 4 };

struct credentials {
    uid_t uid;
    gid_t gid;
    ARRAY(gid_t) groups;
};

struct root {
    int folder;
    int mounts; /* Their namespace, or -1 if it is prof's own. */
    uint32_t mount_namespace;
    struct stat status;
    struct credentials user;
    bool is_foreign;
};

static int open_of_process(pid_t pid, const char *name, int flags)
{
    char *path = memory_format("/proc/%d/%s", pid, name);
    int descriptor = open(path, flags | O_CLOEXEC);
    free(path);
    return descriptor;
}

static void read_groups(struct credentials *user, const char *numbers)
{
    for (char *end;; numbers = end) {
        gid_t group = (gid_t)strtoul(numbers, &end, DECIMAL);
        if (end == numbers)
            return;
        array_push(&user->groups, group);
    }
}

/* The last number on a line of ids is the one that counts for files. */
static bool read_credentials(struct credentials *user, pid_t pid)
{
    struct text status = {0};
    proc_read(pid, "status", &status);
    user->uid = (uid_t)proc_last_number(&status, "Uid:");
    user->gid = (gid_t)proc_last_number(&status, "Gid:");
    const char *groups = proc_field(&status, "Groups:");
    if (groups)
        read_groups(user, groups);
    text_free(&status);
    return groups != NULL;
}

static bool is_same_file(const struct stat *first, const struct stat *second)
{
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

struct root *root_new(pid_t pid)
{
    struct root *root = memory_zeroed(1, sizeof *root);
    struct stat own_status;
    root->mount_namespace = namespaces_number(pid, "mnt");
    bool shares_mounts = root->mount_namespace == namespaces_number(getpid(), "mnt");
    root->mounts = shares_mounts ? -1 : open_of_process(pid, "ns/mnt", O_RDONLY);
    root->folder = open_of_process(pid, "root", O_PATH | O_DIRECTORY);
    if ((shares_mounts || root->mounts >= 0) && fstat(root->folder, &root->status) == 0 &&
        stat("/", &own_status) == 0 && read_credentials(&root->user, pid)) {
        root->is_foreign = !shares_mounts || !is_same_file(&root->status, &own_status);
        return root;
    }
    root_free(root);
    return NULL;
}

struct root *root_new_local(uid_t uid)
{
    struct root *root = memory_zeroed(1, sizeof *root);
    *root = (struct root){.folder = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC),
                          .mounts = -1,
                          .user = {.uid = uid, .gid = NOBODY}};
    return root;
}

void root_free(struct root *root)
{
    if (!root)
        return;
    if (root->folder >= 0)
        close(root->folder);
    if (root->mounts >= 0)
        close(root->mounts);
    array_free(&root->user.groups);
    free(root);
}

bool root_equals(const struct root *root, const struct root *other)
{
    size_t count = root->user.groups.count;
    return root->mount_namespace == other->mount_namespace &&
           is_same_file(&root->status, &other->status) && root->user.uid == other->user.uid &&
           root->user.gid == other->user.gid && count == other->user.groups.count &&
           (!count ||
            memcmp(root->user.groups.items, other->user.groups.items, count * sizeof(gid_t)) == 0);
}

bool root_is_foreign(const struct root *root)
{
    return root->is_foreign;
}

bool root_shares_mounts(const struct root *root)
{
    return root->mounts < 0;
}

uid_t root_uid(const struct root *root)
{
    return root->user.uid;
}

/* For this thread alone, which libc's setgroups() would not be. */
static bool become(const struct credentials *user)
{
    bool has_groups = syscall(SYS_setgroups, user->groups.count, user->groups.items) == 0;
    setfsgid(user->gid);
    setfsuid(user->uid);
    return has_groups && (uid_t)setfsuid(user->uid) == user->uid;
}

/* Only root can see more than the process's user does. False if it cannot stop doing so. */
static bool act_as_user(const struct root *root, struct credentials *own)
{
    *own = (struct credentials){.uid = geteuid(), .gid = getegid()};
    if (own->uid != 0 || root->user.uid == 0)
        return true;
    int count = getgroups(0, NULL);
    array_extend(&own->groups, (size_t)count);
    return getgroups(count, own->groups.items) == count && become(&root->user);
}

static void act_as_self(const struct root *root, struct credentials *own)
{
    if (own->uid == 0 && root->user.uid != 0)
        become(own);
    array_free(&own->groups);
}

int root_find(const struct root *root, const char *path)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC,
                           .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    long descriptor = -1;
    /* A rename anywhere on the machine makes a walk through `..` give up. */
    for (int i = 0; descriptor < 0 && i < RENAME_RETRIES && (!i || errno == EAGAIN); i++)
        descriptor = syscall(SYS_openat2, root->folder, path, &how, sizeof how);
    return (int)descriptor;
}

/* Opening a device or a pipe can do things, so its type is checked before it is opened. */
static int reopen_if_regular(int found)
{
    struct stat status;
    char *link = memory_format("/proc/self/fd/%d", found);
    int descriptor = fstat(found, &status) == 0 && S_ISREG(status.st_mode)
                         ? open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                         : -1;
    free(link);
    close(found);
    return descriptor;
}

int root_open(const struct root *root, const char *path)
{
    struct credentials own;
    int found = act_as_user(root, &own) ? root_find(root, path) : -1;
    int descriptor = found < 0 ? -1 : reopen_if_regular(found);
    act_as_self(root, &own);
    return descriptor;
}

bool root_unlink(const struct root *root, const char *path)
{
    struct credentials own;
    const char *name = path_base_name(path);
    char *folder_path = memory_format("%.*s.", (int)(name - path), path);
    int folder = act_as_user(root, &own) ? root_find(root, folder_path) : -1;
    bool is_removed = folder >= 0 && unlinkat(folder, name, 0) == 0;
    act_as_self(root, &own);
    if (folder >= 0)
        close(folder);
    free(folder_path);
    return is_removed;
}
