#include "ingest/workload.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/proc_files.h"
#include "ingest/child.h"
#include "ingest/ports.h"
#include "ingest/spawn.h"
#include "wire/settings.h"

enum { KILL_PATIENCE_US = 10 * SECOND_US };

static const int stopping_signals[] = {SIGINT, SIGTERM, SIGKILL};

static int64_t time_or(int64_t time_us, const char *fallback)
{
    uint64_t fallback_us = 0;
    quantity_parse_time(fallback, &fallback_us);
    return time_us ? time_us : (int64_t)fallback_us;
}

void workload_init(struct workload *workload, const struct workload_plan *plan, const int *streams)
{
    *workload = (struct workload){
        .plan = {.command = plan->command,
                 .port_timeout_us = time_or(plan->port_timeout_us, WORKLOAD_PORT_TIMEOUT),
                 .stop_timeout_us = time_or(plan->stop_timeout_us, WORKLOAD_STOP_TIMEOUT)},
        .streams = streams,
        /* A shell leaves its own children to a program that it becomes, as in `> >(gzip)`. */
        .strangers = offspring_of(getpid(), &(struct pids){.list = {0}}),
    };
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void workload_begin(struct workload *workload, pid_t server)
{
    workload->server = server;
    workload->deadline_us = clock_now_us() + workload->plan.port_timeout_us;
}

/* Gives how many there were. The signal may be 0. */
static size_t signal_offspring(const struct workload *workload, pid_t ancestor, int signal_number)
{
    struct pids pids = offspring_of(ancestor, &workload->strangers);
    size_t count = pids.list.count;
    if (ancestor != getpid())
        kill(ancestor, signal_number);
    for (size_t i = 0; i < count; i++)
        kill(pids.list.items[i], signal_number);
    array_free(&pids.list);
    return count;
}

static bool has_harder_signal(const struct workload *workload)
{
    return workload->signals_sent < LENGTH_OF(stopping_signals);
}

static void await_stop(struct workload *workload)
{
    if (!workload->load_end_us)
        workload->load_end_us = clock_now_us();
    workload->stage = WORKLOAD_STOPPING;
    workload->signals_sent++;
    workload->deadline_us =
        clock_now_us() +
        (has_harder_signal(workload) ? workload->plan.stop_timeout_us : KILL_PATIENCE_US);
}

/* To every process, as Ctrl-C would: a shell that wraps a server passes nothing on. */
static void send_next_signal(struct workload *workload)
{
    int signal_number = stopping_signals[workload->signals_sent];
    if (signal_offspring(workload, getpid(), signal_number) && workload->signals_sent)
        workload->forcing_signal = signal_number;
    await_stop(workload);
}

/* The caller has filled in `failure`. */
static void fail(struct workload *workload, int status)
{
    workload->has_failed = true;
    workload->status = status;
    send_next_signal(workload);
}

static void start_load(struct workload *workload)
{
    char port[sizeof "4294967295"];
    snprintf(port, sizeof port, "%u", workload->port);
    setenv("PORT", port, true);
    char *arguments[] = {"/bin/sh", "-c", (char *)workload->plan.command, NULL};
    workload->stage = WORKLOAD_LOADING;
    workload->deadline_us = INT64_MAX;
    workload->load_start_us = clock_now_us();
    int failure = spawn_plain(&workload->load, arguments, workload->streams);
    if (!failure)
        return;
    workload->load = 0;
    error_set(&workload->failure, "cannot start the load command: %s", strerror(failure));
    error_advise(&workload->failure, "Check the limit on processes, with `ulimit -u`.");
    fail(workload, STATUS_RECORD_FAILED);
}

static void look_for_port(struct workload *workload)
{
    struct pids pids = offspring_of(getpid(), &workload->strangers);
    workload->port = ports_find_listening(&pids);
    array_free(&pids.list);
    if (workload->port) {
        workload->stage = WORKLOAD_LOADING;
    } else if (clock_now_us() >= workload->deadline_us) {
        error_set(&workload->failure, "the command listened on no TCP port within %s",
                  units_time(workload->plan.port_timeout_us).text);
        error_advise(&workload->failure,
                     "Raise --port-timeout, or check that it listens, as this user.");
        fail(workload, STATUS_TIMED_OUT);
    }
}

static void note_load_end(struct workload *workload, int status)
{
    workload->load = 0;
    if (workload->stage != WORKLOAD_LOADING)
        return;
    if (!status) {
        send_next_signal(workload);
        return;
    }
    error_set(&workload->failure, "the load command failed with status %d", status);
    error_advise(&workload->failure,
                 "See what it printed. Put it in single quotes, so that it gets $PORT (%u).",
                 workload->port);
    fail(workload, status);
}

/* Each is looked at first, since the server's status is another's to take. */
static void reap(struct workload *workload)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || !ended.si_pid ||
            ended.si_pid == workload->server)
            return;
        waitpid(ended.si_pid, NULL, 0);
        if (ended.si_pid == workload->load)
            note_load_end(workload,
                          ended.si_status + (ended.si_code == CLD_EXITED ? 0 : STATUS_SIGNAL_BASE));
    }
}

static void fail_for_early_end(struct workload *workload, int status)
{
    bool had_port = workload->stage == WORKLOAD_LOADING;
    error_set(&workload->failure, "the command ended with status %d before %s", status,
              had_port ? "the load did" : "it listened on a TCP port");
    error_advise(&workload->failure, "See what it printed. A server must stay in the foreground.");
    fail(workload, status ? status : STATUS_RECORD_FAILED);
}

static void watch_stopping(struct workload *workload)
{
    /* A process may have been born just as its parent was killed. */
    size_t left = signal_offspring(workload, getpid(), has_harder_signal(workload) ? 0 : SIGKILL);
    if (!left && !workload->server) {
        workload->stage = WORKLOAD_OVER;
    } else if (clock_now_us() < workload->deadline_us) {
        return;
    } else if (has_harder_signal(workload)) {
        send_next_signal(workload);
    } else {
        workload->stage = WORKLOAD_OVER;
        workload->has_failed = true;
        workload->status = STATUS_RECORD_FAILED;
        error_set(&workload->failure, "%zu of the command's processes outlived SIGKILL", left);
        error_advise(&workload->failure, "They may be another user's: end them as that user.");
    }
}

void workload_step(struct workload *workload)
{
    reap(workload);
    if (workload->stage == WORKLOAD_AWAITING_PORT)
        look_for_port(workload);
    else if (workload->stage == WORKLOAD_STOPPING)
        watch_stopping(workload);
    else if (workload->stage == WORKLOAD_LOADING && !workload->load)
        start_load(workload);
    else if (workload->stage == WORKLOAD_LOADING && clock_now_us() >= workload->deadline_us)
        fail_for_early_end(workload, 0);
}

static bool is_from_our_signal(const struct workload *workload, int status)
{
    for (size_t i = 0; i < LENGTH_OF(stopping_signals) && i < workload->signals_sent; i++) {
        if (status == STATUS_SIGNAL_BASE + stopping_signals[i])
            return true;
    }
    return false;
}

void workload_note_server_end(struct workload *workload, int status)
{
    workload->server = 0;
    if (workload->stage >= WORKLOAD_STOPPING) {
        if (!workload->status && !is_from_our_signal(workload, status))
            workload->status = status;
    } else if (workload->load && !status) {
        /* The load may have asked it to quit, and be about to finish. */
        workload->deadline_us = clock_now_us() + workload->plan.stop_timeout_us;
    } else {
        fail_for_early_end(workload, status);
    }
}

bool workload_went_well(const struct workload *workload)
{
    return workload->stage >= WORKLOAD_STOPPING && !workload->status;
}

void workload_interrupt(struct workload *workload, int signal_number)
{
    /* Ctrl-C reaches the load too, whose end may have been seen first. */
    if (workload->status == STATUS_SIGNAL_BASE + signal_number)
        workload->has_failed = false;
    if (!workload->has_failed)
        workload->status = STATUS_SIGNAL_BASE + signal_number;
    if (workload->stage < WORKLOAD_STOPPING) {
        if (workload->load)
            signal_offspring(workload, workload->load, signal_number);
        await_stop(workload);
    } else if (has_harder_signal(workload)) {
        send_next_signal(workload);
    }
}

void workload_free(struct workload *workload)
{
    array_free(&workload->strangers.list);
}
