#include "ingest/member.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "ingest/clock.h"

/* A shim may send nothing while it scans a large heap. */
enum { STOPPED_PATIENCE_US = 2 * SECOND_US, SCAN_PATIENCE_US = 120 * SECOND_US };

void member_open(struct member *member, pid_t pid)
{
    *member = (struct member){.link = -1};
    vigil_open(&member->vigil, pid);
}

void member_close(struct member *member)
{
    member_hang_up(member);
    vigil_close(&member->vigil);
}

void member_set_link(struct member *member, int link)
{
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

static uint32_t scans_of(const struct member *member, const struct profile *profile)
{
    for (size_t i = profile->processes.count - 1; i > 0; i--) {
        if (profile->processes.items[i].pid == (uint32_t)member->vigil.pid)
            return profile->processes.items[i].scan_count;
    }
    return 0;
}

void member_ask_for_scan(struct member *member, const struct profile *profile)
{
    member->scans_before = scans_of(member, profile);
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
    bool has_come = scans_of(member, profile) > member->scans_before;
    member->owes_scan = !has_come && may_yet_answer(member);
    return has_come || member->owes_scan;
}
