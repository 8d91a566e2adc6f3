#include "ingest/vigil.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/proc_files.h"
#include "ingest/procfs.h"

#define OOM_KILL_KEY "oom_kill "

/* A large process takes seconds to die. */
enum { OOM_BLAME_US = 10 * SECOND_US };

/* The first version of struct pidfd_info. Linux gives the exit code from 6.15. */
enum { PIDFD_CREDENTIAL_FIELDS = 11, PIDFD_WANTS_EXIT = 1 << 3 };
struct pidfd_facts {
    uint64_t mask;
    uint64_t cgroup;
    uint32_t credentials[PIDFD_CREDENTIAL_FIELDS];
    int32_t wait_status;
};
#define PIDFD_GET_FACTS _IOWR(0xFF, 11, struct pidfd_facts)

/* -1 if it cannot be read. */
static int64_t oom_kills_in(const char *path)
{
    struct text contents = {0};
    if (path)
        proc_read_path(path, &contents);
    int64_t kills = proc_number(&contents, OOM_KILL_KEY);
    text_free(&contents);
    return kills;
}

void oom_watch_update(struct oom_watch *watch)
{
    int64_t kills = oom_kills_in("/proc/vmstat");
    if (kills < 0)
        return;
    if (watch->has_kills && kills > watch->kills)
        watch->last_kill_us = clock_now_us();
    watch->kills = kills;
    watch->has_kills = true;
}

void vigil_open(struct vigil *vigil, pid_t pid)
{
    *vigil = (struct vigil){.pid = pid, .descriptor = (int)syscall(SYS_pidfd_open, pid, 0)};
    struct text groups = {0};
    proc_read(pid, "cgroup", &groups);
    const char *group = proc_field(&groups, "0::");
    if (group)
        vigil->group_events =
            memory_format("/sys/fs/cgroup%.*s/memory.events", (int)strcspn(group, "\n"), group);
    vigil->group_oom_kills = oom_kills_in(vigil->group_events);
    text_free(&groups);
}

void vigil_close(struct vigil *vigil)
{
    if (vigil->descriptor >= 0)
        close(vigil->descriptor);
    free(vigil->group_events);
}

bool vigil_has_ended(const struct vigil *vigil)
{
    if (vigil->descriptor >= 0)
        return poll(&(struct pollfd){.fd = vigil->descriptor, .events = POLLIN}, 1, 0) > 0;
    struct procfs_process process;
    return !procfs_describe(vigil->pid, &process) || process.has_ended;
}

static bool ask_zombie(const struct vigil *vigil, int *wait_status)
{
    /* This link and the status are shown to the same readers. */
    char *proof_of_access = proc_link(vigil->pid, "ns/user");
    struct procfs_process process;
    bool is_known = proof_of_access && procfs_describe(vigil->pid, &process) && process.has_ended;
    free(proof_of_access);
    if (is_known)
        *wait_status = process.wait_status;
    return is_known;
}

static bool ask_descriptor(const struct vigil *vigil, int *wait_status)
{
    struct pidfd_facts facts = {.mask = PIDFD_WANTS_EXIT};
    if (ioctl(vigil->descriptor, PIDFD_GET_FACTS, &facts) != 0 || !(facts.mask & PIDFD_WANTS_EXIT))
        return false;
    *wait_status = facts.wait_status;
    return true;
}

/* The kernel counts such kills without naming the victim. Its group's count narrows it down. */
static bool ran_out_of_memory(const struct vigil *vigil, struct oom_watch *watch)
{
    oom_watch_update(watch);
    if (!watch->last_kill_us || clock_now_us() - watch->last_kill_us > OOM_BLAME_US)
        return false;
    int64_t group_kills = oom_kills_in(vigil->group_events);
    return group_kills < 0 || group_kills > vigil->group_oom_kills;
}

enum own_ending vigil_ending(const struct vigil *vigil, struct oom_watch *watch, int *status)
{
    int wait_status;
    *status = 0;
    if (!ask_zombie(vigil, &wait_status) && !ask_descriptor(vigil, &wait_status))
        return OWN_ENDING_UNKNOWN;
    if (!WIFSIGNALED(wait_status)) {
        *status = WEXITSTATUS(wait_status);
        return OWN_ENDING_EXITED;
    }
    *status = WTERMSIG(wait_status);
    return *status == SIGKILL && ran_out_of_memory(vigil, watch) ? OWN_ENDING_OUT_OF_MEMORY
                                                                 : OWN_ENDING_KILLED;
}
