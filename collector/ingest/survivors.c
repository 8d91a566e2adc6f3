#include "ingest/survivors.h"

#include <string.h>

#include "base/clock.h"
#include "base/proc_files.h"
#include "ingest/procfs.h"
#include "recording/own_records.h"
#include "symbols/roots.h"

enum {
    AGE_SLACK_US = 20 * MILLISECOND_US, /* The kernel gives ages in hundredths of a second. */
    HELD_US = 10 * SECOND_US            /* The command is forked and held before its launch. */
};

/* NULL if the profile has nothing of it, or only of an earlier process with its pid. */
static const struct process *find_in(const struct profile *profile,
                                     const struct procfs_process *running)
{
    int64_t born_us = clock_now_us() - running->age_us;
    for (const struct process *process = array_last(&profile->processes);
         process > profile->processes.items; process--) {
        if (identity_equals(running->identity, identity_of(process)))
            return born_us <= process->start_us + AGE_SLACK_US ? process : NULL;
    }
    return NULL;
}

static bool has_in_environment(pid_t pid, const char *text)
{
    struct text environment = {0};
    bool has_it = proc_read(pid, "environ", &environment) && environment.length &&
                  memmem(environment.bytes, environment.length, text, strlen(text));
    text_free(&environment);
    return has_it;
}

static void record_leaving(struct recorder *recorder, const struct process *process)
{
    struct own_pids pids = {.pid = process->own_pid, .pid_namespace = process->pid_namespace};
    own_write_ending(&recorder->own, clock_now_us(), pids, OWN_ENDING_DETACHED, 0);
    recorder_add_own(recorder);
}

void survivors_record(struct recorder *recorder, struct launch *launch, const char *socket_path)
{
    struct pids pids = proc_list_pids();
    int64_t oldest_us = -1;
    for (size_t i = 0; i < pids.list.count; i++) {
        struct procfs_process running;
        if (!procfs_describe(pids.list.items[i], &running) || running.has_ended ||
            running.age_us > clock_now_us() - launch->start_us + HELD_US)
            continue;
        const struct process *known = find_in(recorder->profile, &running);
        if (known ? process_is_gone(known) : !has_in_environment(running.pid, socket_path))
            continue;
        launch->survivor_count++;
        if (running.age_us > oldest_us + AGE_SLACK_US || !launch->survivor_pid) {
            oldest_us = running.age_us;
            launch->survivor_pid = (uint32_t)running.pid;
            launch->survivor_name = code_name(&recorder->profile->code, running.name);
        }
        if (known && known->ending == PROCESS_UNFINISHED && !recorder->is_full)
            record_leaving(recorder, known);
    }
    array_free(&pids.list);
}
