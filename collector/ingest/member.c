#include "ingest/member.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

/* A shim may send nothing while it scans a large heap. */
enum { STOPPED_PATIENCE_US = 2 * SECOND_US, SCAN_PATIENCE_US = 120 * SECOND_US };

/* A process has no socket while it execs. */
enum { EXEC_PATIENCE_US = 2 * SECOND_US };

void member_open(struct member *member, const struct shim_socket *shim)
{
    *member = (struct member){.link = -1, .identity = shim->identity, .vigil.descriptor = -1};
    if (!shim->pid)
        return;
    vigil_open(&member->vigil, shim->pid);
    member->parent_pid = procfs_parent(shim->pid);
}

void member_close(struct member *member)
{
    member_hang_up(member);
    vigil_close(&member->vigil);
    free(member->socket_path);
}

void member_set_link(struct member *member, const struct shim_socket *shim, int link)
{
    free(member->socket_path);
    member->socket_path = memory_copy_string(shim->path);
    member_hang_up(member);
    member->link = link;
    member->heard_us = clock_now_us();
}

void member_hang_up(struct member *member)
{
    if (member->link >= 0)
        close(member->link);
    member->link = -1;
    member->is_streaming = false;
}

void member_serve(struct member *member, int events, struct intake *intake)
{
    if (!events)
        return;
    member->heard_us = clock_now_us();
    if (!member->is_streaming) {
        char refusal[LINK_REFUSAL_BYTES];
        enum link_answer answer = link_peek(member->link, refusal);
        if (answer == LINK_SILENT)
            return;
        int copy = answer == LINK_STREAMS ? fcntl(member->link, F_DUPFD_CLOEXEC, 0) : -1;
        member->is_streaming = copy >= 0;
        member->has_streamed |= member->is_streaming;
        if (member->is_streaming)
            intake_add(intake, copy);
    }
    if (!member->is_streaming || events & (POLLHUP | POLLERR))
        member_hang_up(member);
}

/* The blank one if the profile has yet to see it. */
static const struct process *process_of(const struct member *member, const struct profile *profile)
{
    const struct process *process = array_last(&profile->processes);
    while (process > profile->processes.items &&
           !identity_equals(member->identity,
                            (struct identity){process->pid_namespace, (pid_t)process->own_pid}))
        process--;
    return process;
}

bool member_owns(const struct member *member, const struct shim_socket *shim)
{
    return member->vigil.pid == shim->pid &&
           (shim->pid || identity_equals(member->identity, shim->identity));
}

bool member_has_ended(const struct member *member)
{
    return member->vigil.pid ? vigil_has_ended(&member->vigil)
                             : discovery_is_gone(member->socket_path);
}

bool member_is_lost(const struct member *member, const struct profile *profile)
{
    if (member->vigil.descriptor >= 0 || member->link >= 0 || !member_has_ended(member))
        return false;
    return member->vigil.pid || process_of(member, profile)->ending == PROCESS_EXITED ||
           clock_now_us() - member->heard_us > EXEC_PATIENCE_US;
}

struct own_pids member_pids(const struct member *member)
{
    struct own_pids pids = {.pid = (uint32_t)member->identity.own_pid,
                            .pid_namespace = member->identity.pid_namespace};
    if (namespaces_is_foreign(pids.pid_namespace)) {
        pids.outer_pid = (uint32_t)member->vigil.pid;
        pids.outer_parent_pid = (uint32_t)member->parent_pid;
    }
    return pids;
}

void member_ask_for_scan(struct member *member, const struct profile *profile)
{
    member->scans_before = process_of(member, profile)->scan_count;
    member->heard_us = clock_now_us();
    member->owes_scan = true;
    link_send(member->link, (struct control_message){.kind = CONTROL_SCAN});
}

static bool may_yet_answer(const struct member *member)
{
    int64_t silent_us = clock_now_us() - member->heard_us;
    if (member->link < 0 || silent_us > SCAN_PATIENCE_US)
        return false;
    struct procfs_process process;
    return silent_us < STOPPED_PATIENCE_US || !procfs_describe(member->vigil.pid, &process) ||
           !process.is_stopped;
}

bool member_check_scan(struct member *member, const struct profile *profile)
{
    if (!member->owes_scan)
        return true;
    bool has_come = process_of(member, profile)->scan_count > member->scans_before;
    member->owes_scan = !has_come && may_yet_answer(member);
    return has_come || member->owes_scan;
}
