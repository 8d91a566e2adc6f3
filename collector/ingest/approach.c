#include "ingest/approach.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "ingest/diagnosis.h"
#include "ingest/lookup.h"

enum {
    RETRY_MS = 20,
    START_UP_US = 2 * SECOND_US,     /* A process this young may yet load its shim. */
    EXEC_US = 300 * MILLISECOND_US,  /* It has no socket while it execs. */
    STOPPED_PATIENCE_US = SECOND_US, /* A tracer stops a process only briefly. */
    ANSWER_PATIENCE_US = 15 * SECOND_US
};

void approach_close(struct approach *approach)
{
    if (approach->link >= 0)
        close(approach->link);
    approach->link = -1;
    free(approach->socket.path);
    approach->socket.path = NULL;
}

/* Whether a shim listens, even if its queue is full. */
static bool try_sockets(struct approach *approach, struct shim_sockets *sockets)
{
    const struct procfs_process *process = &approach->process;
    discovery_locate_all(sockets);
    bool is_listening = false;
    for (size_t i = 0; i < sockets->list.count && approach->link < 0; i++) {
        const struct shim_socket *shim = &sockets->list.items[i];
        if (process->is_out_of_sight
                ? shim->pid || !identity_equals(shim->identity, process->identity)
                : shim->pid != process->pid)
            continue;
        approach->link = link_connect(shim);
        is_listening |= approach->link >= 0 || errno == EAGAIN;
        if (approach->link < 0)
            continue;
        approach->socket = *shim;
        approach->socket.path = memory_copy_string(shim->path);
        link_send(approach->link, approach->greeting);
    }
    return is_listening;
}

static bool try_everywhere(struct approach *approach, const char *directory)
{
    struct shim_sockets sockets = {0};
    struct error unfit_folder;
    discovery_add_usual(&sockets, directory, &unfit_folder);
    bool is_listening = try_sockets(approach, &sockets);
    discovery_free(&sockets);
    if (is_listening || !directory)
        return is_listening;
    discovery_add_machine(&sockets);
    is_listening = try_sockets(approach, &sockets);
    discovery_free(&sockets);
    return is_listening;
}

static bool refresh(struct procfs_process *process, struct error *error)
{
    struct procfs_process latest;
    if (process->is_out_of_sight)
        return true;
    if (procfs_describe(process->pid, &latest) && !latest.has_ended) {
        *process = latest;
        return true;
    }
    error_set(error, "%s (%d) ended before it could be attached to", process->name, process->pid);
    return error_advise(error, "To profile a brief program, run it with `prof record`.");
}

bool approach_open(struct approach *approach, const char *pid_or_name, const char *directory,
                   bool show_secrets, struct error *error)
{
    struct procfs_process *process = &approach->process;
    approach->link = -1;
    if (!lookup_process(pid_or_name, directory, process, error))
        return false;
    for (int64_t start_us = clock_now_us();;) {
        int64_t waited_us = clock_now_us() - start_us;
        bool may_be_starting = waited_us < EXEC_US || process->age_us < START_UP_US;
        bool is_listening = approach->link >= 0 || try_everywhere(approach, directory);
        poll(&(struct pollfd){.fd = approach->link, .events = POLLIN}, 1, RETRY_MS);
        char refusal[LINK_REFUSAL_BYTES];
        enum link_answer answer =
            approach->link >= 0 ? link_peek(approach->link, refusal) : LINK_SILENT;
        if (answer == LINK_STREAMS)
            return true;
        if (answer == LINK_REFUSED)
            return diagnosis_refused(process, refusal, error);
        if (answer == LINK_CLOSED)
            approach_close(approach);
        if (!refresh(process, error))
            return false;
        if (!is_listening && !may_be_starting)
            return diagnosis_unreachable(process, show_secrets, error);
        if (is_listening &&
            waited_us > (process->is_stopped ? STOPPED_PATIENCE_US : ANSWER_PATIENCE_US))
            return diagnosis_silent(process, error);
    }
}
