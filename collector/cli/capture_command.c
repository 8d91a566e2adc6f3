/* A capture whose source is a command that prof runs. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/capture.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "ingest/child.h"
#include "ingest/intake.h"
#include "ingest/listener.h"
#include "ingest/program.h"
#include "ingest/shim_copy.h"
#include "ingest/shim_path.h"
#include "ingest/signals.h"
#include "ingest/survivors.h"
#include "recording/own_records.h"
#include "wire/control.h"

const int capture_ending_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, 0};

struct run {
    struct capture *capture;
    struct listener listener;
    struct intake *intake;
    struct child child;
    struct launch launch;
    int64_t step_due_us;
    bool lacks_descriptors; /* Connections must wait in the queue until others have closed. */
};

static void set_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, true);
    else
        unsetenv(name);
}

/* Only the command gets the shim: not a load, a browser or a later command. */
static bool fork_with_shim(struct run *run, const int *streams, struct error *error)
{
    char *shim = shim_path_find(error);
    if (!shim)
        return false;
    const char *inherited = getenv("LD_PRELOAD");
    char *others = inherited ? memory_copy_string(inherited) : NULL;
    char *copy = shim_copy_for_all_users(shim);
    char *preloads = shim_path_before(copy ? copy : shim, others);
    set_variable("LD_PRELOAD", preloads);
    set_variable("PROF_COLLECTOR", run->listener.path);
    set_variable(CONTROL_TREE_VARIABLE, NULL);
    const struct options *options = run->capture->options;
    /* A shim on standby would never tell of a map that is to be removed. */
    if (options->settings.mode != SETTINGS_MODE_STANDBY)
        setenv("PROF_PERF_MAP", "on", false);
    bool ok =
        child_fork(&run->child, options->operands.items, streams, options->working_folder, error);
    set_variable("LD_PRELOAD", others);
    set_variable("PROF_COLLECTOR", NULL);
    free(preloads);
    free(others);
    free(copy);
    free(shim);
    return ok;
}

static bool has_workload(const struct run *run)
{
    return run->capture->options->workload.command;
}

/* Does all that can be refused, with the command forked but held. */
static bool prepare(struct run *run, struct error *error)
{
    struct capture *capture = run->capture;
    const char *name = capture->options->operands.items[0];
    static const int all_to_stderr[] = {STDIN_FILENO, STDERR_FILENO, STDERR_FILENO};
    const int *streams = capture->sends_stdout_to_stderr ? all_to_stderr : capture->streams;
    char *seen_from_here = child_path_from_here(capture->options->working_folder, name);
    char *program = program_find(strchr(name, '/') ? seen_from_here : name);
    free(seen_from_here);
    run->launch.obstacle = program_obstacle(program);
    if (has_workload(run))
        workload_init(&capture->workload, &capture->options->workload, streams);
    bool ok = listener_open(&run->listener, error) && fork_with_shim(run, streams, error) &&
              capture_open_output(capture, name, run->child.pid, program, error);
    free(program);
    if (ok)
        run->intake = intake_new(recorder_receive, &capture->recorder, error);
    if (run->intake)
        intake_announce_senders(run->intake, recorder_note_sender);
    return run->intake != NULL;
}

/* Whether it accepted any. */
static bool accept_waiting(struct run *run)
{
    bool has_accepted = false;
    for (int connection; (connection = listener_accept(&run->listener)) >= 0; has_accepted = true)
        intake_add(run->intake, connection);
    run->lacks_descriptors = errno == EMFILE || errno == ENFILE;
    return has_accepted;
}

/* Shims that outlive this find no collector, and stand by. */
static void stop_listening(struct run *run)
{
    listener_withdraw(&run->listener);
    do
        intake_drain(run->intake);
    while (accept_waiting(run));
    listener_close(&run->listener);
}

/* The command is passed the signal, but may outlive it or hide it in its status. */
static void note_signal(struct run *run, int received)
{
    /* Under nohup, a hang-up must go on being ignored. */
    struct sigaction action;
    if (received == SIGHUP && sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        return;
    for (const int *number = capture_ending_signals; *number; number++) {
        if (*number != received)
            continue;
        run->capture->interruption = received;
        if (has_workload(run))
            workload_interrupt(&run->capture->workload, received);
    }
}

static void note_end(struct run *run)
{
    struct capture *capture = run->capture;
    run->launch.end_us = clock_now_us();
    capture->status =
        run->launch.status + (run->launch.ending == PROCESS_KILLED ? STATUS_SIGNAL_BASE : 0);
    if (!has_workload(run))
        return;
    workload_note_server_end(&capture->workload, capture->status);
    run->launch.was_stopped =
        capture->status == STATUS_SIGNAL_BASE + SIGINT && workload_went_well(&capture->workload);
}

static void take_signals(struct run *run)
{
    for (enum child_event event; (event = child_next_event(&run->child, &run->launch));) {
        if (event == CHILD_SIGNALLED) {
            note_signal(run, run->child.last_signal);
            continue;
        }
        status_line_hide(&run->capture->status_line);
        if (event == CHILD_SUSPEND)
            signals_suspend_self();
        else
            note_end(run);
    }
}

/* A step reads all of /proc, which is too costly to do for every chunk. */
static void step_workload(struct run *run)
{
    struct capture *capture = run->capture;
    if (clock_now_us() < run->step_due_us)
        return;
    unsigned known_port = capture->workload.port;
    workload_step(&capture->workload);
    run->step_due_us = clock_now_us() + WORKLOAD_STEP_MS * MILLISECOND_US;
    if (capture->workload.port != known_port && capture_is_talkative(capture))
        terminal_say("prof: port %u is open; running the load", capture->workload.port);
}

static const char *describe_activity(const struct run *run)
{
    if (has_workload(run) && run->capture->workload.stage == WORKLOAD_AWAITING_PORT)
        return "waiting for a port";
    return run->capture->recorder.is_full ? "at the size limit, running" : "recording";
}

static void collect_until_exit(struct run *run)
{
    struct capture *capture = run->capture;
    int timeout_ms = capture_shows_progress(capture) ? CAPTURE_PROGRESS_MS : -1;
    while (run->child.pid || (has_workload(run) && capture->workload.stage != WORKLOAD_OVER)) {
        int listener = run->lacks_descriptors ? -1 : run->listener.descriptor;
        struct pollfd watched[] = {{.fd = intake_descriptor(run->intake), .events = POLLIN},
                                   {.fd = listener, .events = POLLIN},
                                   {.fd = run->child.signals, .events = POLLIN}};
        poll(watched, LENGTH_OF(watched), has_workload(run) ? WORKLOAD_STEP_MS : timeout_ms);
        if (watched[0].revents)
            intake_read(run->intake);
        if (watched[1].revents || run->lacks_descriptors)
            accept_waiting(run);
        if (capture->recorder.is_full && run->listener.path)
            stop_listening(run);
        symbols_prepare(capture->symbols);
        capture_show_progress(capture, describe_activity(run), "ends it");
        take_signals(run);
        if (capture->orphans)
            orphans_reap(capture->orphans, run->child.pid);
        if (has_workload(run))
            step_workload(run);
    }
}

static bool run_to_end(struct run *run, struct error *error)
{
    struct capture *capture = run->capture;
    struct recorder *recorder = &capture->recorder;
    run->launch.pid = (uint32_t)run->child.pid;
    run->launch.start_us = clock_now_us();
    int64_t start_unix_us = clock_unix_us();
    capture->status = child_release(&run->child, error);
    if (capture->status)
        return false;

    capture_begin(capture);
    symbols_own_perf_maps(capture->symbols);
    own_write_launch(&recorder->own, &run->launch, start_unix_us, capture->options->operands.items);
    recorder_add_own(recorder);
    if (has_workload(run))
        workload_begin(&capture->workload, run->child.pid);
    char *socket_path = memory_copy_string(run->listener.path);
    collect_until_exit(run);
    stop_listening(run);
    survivors_record(recorder, &run->launch, socket_path);
    free(socket_path);
    own_write_launch_end(&recorder->own, &run->launch);
    recorder_add_own(recorder);
    capture_finish(capture);
    if (has_workload(run))
        capture->status = capture->workload.status;
    return true;
}

bool capture_command(struct capture *capture, struct error *error)
{
    struct run run = {.capture = capture, .listener.descriptor = -1};
    capture->status = STATUS_RECORD_FAILED;
    bool ok = prepare(&run, error) && run_to_end(&run, error);
    intake_free(run.intake);
    child_close(&run.child);
    listener_close(&run.listener);
    return ok;
}
