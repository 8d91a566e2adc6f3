#include "ingest/attachment.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/strings.h"
#include "ingest/inquiry.h"
#include "ingest/member.h"

enum {
    TICK_MS = 50,
    SLOW_TICK_US = 2 * SECOND_US,
    SEARCH_COST_RATIO = 100 /* Looking for new processes takes at most 1% of a core. */
};

struct attachment {
    struct recorder *recorder;
    struct intake *intake;
    struct control_message greeting;
    char *folder;      /* Where the first process listens, and so most likely its descendants. */
    struct root *root; /* The one that the folder is in, unless that is prof's own. */
    uint32_t unseen_namespace; /* The first process's, if it is out of sight. */
    struct map unseen_parents; /* By stream id. */
    ARRAY(struct member) members;
    ARRAY(struct pollfd) watched;
    struct map settled; /* The sockets that need no second look, by stream id and pid. */
    struct oom_watch oom;
    int64_t search_due_us;
    int64_t slow_tick_due_us;
    size_t missed;
    size_t unscanned;
    bool is_closed_to_newcomers;
};

static struct member *find_member(struct attachment *attachment, const struct shim_socket *shim)
{
    for (size_t i = 0; i < attachment->members.count; i++) {
        if (member_owns(&attachment->members.items[i], shim))
            return &attachment->members.items[i];
    }
    return NULL;
}

static void take_in(struct attachment *attachment, const struct shim_socket *shim, int link)
{
    struct member *member = find_member(attachment, shim);
    if (!member) {
        array_extend(&attachment->members, attachment->members.count + 1);
        member = array_last(&attachment->members);
        member_open(member, shim);
    }
    member_set_link(member, shim, link);
}

static bool is_in_family(struct attachment *attachment, pid_t pid)
{
    for (; pid > 0 && pid != getpid(); pid = procfs_parent(pid)) {
        if (find_member(attachment, &(struct shim_socket){.pid = pid}))
            return true;
    }
    return false;
}

/* Only its parent can be learnt, but everything in a namespace descends from its pid 1. */
static bool is_in_unseen_family(struct attachment *attachment, const struct shim_socket *shim)
{
    struct shim_socket elder = {.identity = {shim->identity.pid_namespace, 1}};
    if (find_member(attachment, shim) || find_member(attachment, &elder))
        return true;
    uint32_t *parent_pid = map_at(&attachment->unseen_parents, shim->stream_id, 0);
    if (*parent_pid == MAP_ABSENT) {
        struct procfs_process process;
        attachment->missed += !inquiry_describe(shim, &process) && !discovery_is_gone(shim->path);
        *parent_pid = (uint32_t)process.parent_pid;
    }
    elder.identity.own_pid = (pid_t)*parent_pid;
    return find_member(attachment, &elder) != NULL;
}

/* False if it is worth another try: the shim has yet to call listen(), or is behind, or its parent
 * may yet be taken in. */
static bool consider(struct attachment *attachment, struct shim_socket *shim, struct guests *guests)
{
    discovery_locate(shim, guests);
    if (!shim->pid &&
        (shim->is_shims_path || shim->identity.pid_namespace != attachment->unseen_namespace))
        return true;
    if (shim->pid ? !is_in_family(attachment, shim->pid) : !is_in_unseen_family(attachment, shim))
        return shim->pid != 0;
    int link = link_connect(shim);
    if (link < 0) {
        bool may_change = errno == ECONNREFUSED || errno == EAGAIN;
        attachment->missed += errno == EACCES || errno == EMFILE || errno == ENFILE;
        return !may_change;
    }
    link_send(link, attachment->greeting);
    take_in(attachment, shim, link);
    return true;
}

static void settle(struct map *settled, const struct shim_socket *shim)
{
    *map_at(settled, shim->stream_id, (uint32_t)shim->identity.own_pid) = true;
}

static bool is_settled(const struct map *settled, const struct shim_socket *shim)
{
    return map_get(settled, shim->stream_id, (uint32_t)shim->identity.own_pid) != MAP_ABSENT;
}

/* Only a search of the whole machine can tell which sockets are gone, and forget them. */
static void search(struct attachment *attachment, bool is_whole)
{
    struct shim_sockets sockets = {0};
    struct map remaining = {0};
    struct error unfit_folder;
    struct guests guests = {0};
    if (attachment->root)
        discovery_add_inside(&sockets, attachment->root, attachment->folder);
    else
        discovery_add_folder(&sockets, attachment->folder, &unfit_folder);
    if (is_whole && !attachment->unseen_namespace)
        discovery_add_machine(&sockets);
    for (size_t i = 0; i < sockets.list.count; i++) {
        struct shim_socket *shim = &sockets.list.items[i];
        if (!is_settled(&attachment->settled, shim) && !consider(attachment, shim, &guests))
            continue;
        settle(&attachment->settled, shim);
        if (is_whole)
            settle(&remaining, shim);
    }
    if (is_whole) {
        map_free(&attachment->settled);
        attachment->settled = remaining;
    }
    guests_free(&guests);
    discovery_free(&sockets);
}

static void search_if_due(struct attachment *attachment)
{
    int64_t time_us = clock_now_us();
    if (time_us < attachment->search_due_us)
        return;
    bool is_slow_tick = time_us >= attachment->slow_tick_due_us;
    int64_t cpu_before_us = clock_read_us(CLOCK_THREAD_CPUTIME_ID);
    if (!attachment->is_closed_to_newcomers)
        search(attachment, is_slow_tick);
    int64_t rest_us = (clock_read_us(CLOCK_THREAD_CPUTIME_ID) - cpu_before_us) * SEARCH_COST_RATIO;
    if (is_slow_tick) {
        oom_watch_update(&attachment->oom);
        attachment->slow_tick_due_us = time_us + SLOW_TICK_US + rest_us;
    } else {
        attachment->search_due_us = time_us + TICK_MS * MILLISECOND_US + rest_us;
    }
}

struct attachment *attachment_new(struct approach *approach, struct recorder *recorder,
                                  struct error *error)
{
    struct intake *intake = intake_new(recorder_receive, recorder, error);
    if (!intake)
        return NULL;
    const char *path = approach->socket.path;
    struct attachment *attachment = memory_zeroed(1, sizeof *attachment);
    *attachment = (struct attachment){
        .recorder = recorder,
        .intake = intake,
        .greeting = approach->greeting,
        .root = approach->socket.is_inside ? root_new(approach->socket.pid) : NULL,
        .unseen_namespace = approach->socket.pid ? 0 : approach->socket.identity.pid_namespace,
        .folder = memory_format("%.*s", (int)(path_base_name(path) - path - 1), path)};
    take_in(attachment, &approach->socket, approach->link);
    approach->link = -1;
    settle(&attachment->settled, &approach->socket);
    search_if_due(attachment);
    return attachment;
}

void attachment_free(struct attachment *attachment)
{
    if (!attachment)
        return;
    for (size_t i = 0; i < attachment->members.count; i++)
        member_close(&attachment->members.items[i]);
    intake_free(attachment->intake);
    array_free(&attachment->members);
    array_free(&attachment->watched);
    map_free(&attachment->settled);
    map_free(&attachment->unseen_parents);
    root_free(attachment->root);
    free(attachment->folder);
    free(attachment);
}

/* Records how the member ended, or that it has not, and removes it. The last takes its place. */
static void dismiss(struct attachment *attachment, struct member *member)
{
    int status = 0;
    bool has_ended = member_has_ended(member);
    enum own_ending ending =
        has_ended ? vigil_ending(&member->vigil, &attachment->oom, &status) : OWN_ENDING_DETACHED;
    if (has_ended && member->link >= 0)
        member_serve(member, POLLHUP, attachment->intake);
    intake_read(attachment->intake);
    member_hang_up(member);
    attachment->unscanned += !member_check_scan(member, attachment->recorder->profile);
    attachment->missed += !member->has_streamed && !has_ended;
    if (member->has_streamed) {
        own_write_ending(&attachment->recorder->own, clock_now_us(), member_pids(member), ending,
                         status);
        recorder_add_own(attachment->recorder);
    }
    member_close(member);
    *member = attachment->members.items[--attachment->members.count];
}

static void watch(struct attachment *attachment, int descriptor)
{
    array_push(&attachment->watched, (struct pollfd){.fd = descriptor, .events = POLLIN});
}

void attachment_wait(struct attachment *attachment, int descriptor, int other_descriptor)
{
    enum { LINK, VIGIL, PER_MEMBER };
    attachment->watched.count = 0;
    for (size_t i = 0; i < attachment->members.count; i++) {
        watch(attachment, attachment->members.items[i].link);
        watch(attachment, attachment->members.items[i].vigil.descriptor);
    }
    watch(attachment, intake_descriptor(attachment->intake));
    watch(attachment, descriptor);
    watch(attachment, other_descriptor);
    const struct pollfd *watched = attachment->watched.items;
    poll(attachment->watched.items, attachment->watched.count, TICK_MS);

    for (size_t i = 0; i < attachment->members.count; i++)
        member_serve(&attachment->members.items[i], watched[i * PER_MEMBER + LINK].revents,
                     attachment->intake);
    intake_read(attachment->intake);
    for (size_t i = attachment->members.count; i-- > 0;) {
        struct member *member = &attachment->members.items[i];
        attachment->unscanned += !member_check_scan(member, attachment->recorder->profile);
        if (watched[i * PER_MEMBER + VIGIL].revents ||
            member_is_lost(member, attachment->recorder->profile))
            dismiss(attachment, member);
    }
    search_if_due(attachment);
}

struct attachment_counts attachment_count(const struct attachment *attachment)
{
    struct attachment_counts counts = {.alive = attachment->members.count,
                                       .missed = attachment->missed,
                                       .unscanned = attachment->unscanned};
    for (size_t i = 0; i < attachment->members.count; i++) {
        counts.connected += attachment->members.items[i].link >= 0;
        counts.scanning += attachment->members.items[i].owes_scan;
    }
    return counts;
}

void attachment_scan(struct attachment *attachment)
{
    attachment->is_closed_to_newcomers = true;
    for (size_t i = 0; i < attachment->members.count; i++)
        member_ask_for_scan(&attachment->members.items[i], attachment->recorder->profile);
}

void attachment_detach(struct attachment *attachment)
{
    attachment->is_closed_to_newcomers = true;
    for (size_t i = 0; i < attachment->members.count; i++)
        link_send(attachment->members.items[i].link,
                  (struct control_message){.kind = CONTROL_DETACH});
}

void attachment_finish(struct attachment *attachment)
{
    intake_drain(attachment->intake);
    while (attachment->members.count)
        dismiss(attachment, array_last(&attachment->members));
}

void attachment_start_over(struct attachment *attachment)
{
    for (size_t i = 0; i < attachment->members.count; i++)
        member_hang_up(&attachment->members.items[i]);
    intake_drain(attachment->intake);
    map_free(&attachment->settled);
    attachment->search_due_us = attachment->slow_tick_due_us = 0;
}
