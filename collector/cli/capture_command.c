/* A capture whose source is a command that prof runs. */
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "cli/capture.h"
#include "cli/commands.h"
#include "ingest/child.h"
#include "ingest/clock.h"
#include "ingest/intake.h"
#include "ingest/listener.h"
#include "ingest/program.h"
#include "ingest/shim_path.h"
#include "ingest/signals.h"
#include "recording/own_records.h"
#include "wire/control.h"

const int capture_ending_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, 0};

struct run {
    struct capture *capture;
    struct listener listener;
    struct intake *intake;
    struct child child;
    struct launch launch;
};

static bool point_at_shim(const struct listener *listener, struct error *error)
{
    char *shim = shim_path_find(error);
    if (!shim)
        return false;
    char *preloads = shim_path_before(shim, getenv("LD_PRELOAD"));
    setenv("LD_PRELOAD", preloads, true);
    setenv("PROF_COLLECTOR", listener->path, true);
    unsetenv(CONTROL_TREE_VARIABLE);
    free(preloads);
    free(shim);
    return true;
}

/* Does all that can be refused, with the command forked but held. */
static bool prepare(struct run *run, struct error *error)
{
    struct capture *capture = run->capture;
    char *const *arguments = capture->options->operands.items;
    static const int all_to_stderr[] = {STDIN_FILENO, STDERR_FILENO, STDERR_FILENO};
    const int *streams = capture->sends_stdout_to_stderr ? all_to_stderr : capture->streams;
    char *program = program_find(arguments[0]);
    run->launch.obstacle = program_obstacle(program);
    bool ok = listener_open(&run->listener, error) && point_at_shim(&run->listener, error) &&
              child_fork(&run->child, arguments, streams, error) &&
              capture_open_output(capture, arguments[0], run->child.pid, program, error);
    free(program);
    if (ok)
        run->intake = intake_new(recorder_receive, &capture->recorder, error);
    return run->intake != NULL;
}

static void accept_waiting(struct run *run)
{
    for (int connection; (connection = listener_accept(&run->listener)) >= 0;)
        intake_add(run->intake, connection);
}

/* Shims that outlive this find no collector, and stand by. */
static void stop_listening(struct run *run)
{
    listener_withdraw(&run->listener);
    accept_waiting(run);
    listener_close(&run->listener);
    intake_drain(run->intake);
}

/* The command is passed the signal, but may outlive it or hide it in its status. */
static void note_interruption(struct capture *capture)
{
    sigset_t pending;
    sigpending(&pending);
    for (const int *number = capture_ending_signals; *number; number++) {
        if (sigismember(&pending, *number))
            capture->interruption = *number;
    }
}

static void collect_until_exit(struct run *run)
{
    struct capture *capture = run->capture;
    int timeout_ms = capture_shows_progress(capture) ? CAPTURE_PROGRESS_MS : -1;
    for (enum child_event event = CHILD_NO_EVENT; event != CHILD_ENDED;) {
        struct pollfd watched[] = {{.fd = intake_descriptor(run->intake), .events = POLLIN},
                                   {.fd = run->listener.descriptor, .events = POLLIN},
                                   {.fd = run->child.signals, .events = POLLIN}};
        poll(watched, LENGTH_OF(watched), timeout_ms);
        if (watched[0].revents)
            intake_read(run->intake);
        if (watched[1].revents)
            accept_waiting(run);
        if (capture->recorder.is_full && run->listener.path)
            stop_listening(run);
        symbols_prepare(capture->symbols);
        capture_show_progress(
            capture, capture->recorder.is_full ? "at the size limit, running" : "recording",
            "ends it");
        if (watched[2].revents)
            note_interruption(capture);
        event = watched[2].revents ? child_next_event(&run->child, &run->launch) : CHILD_NO_EVENT;
        if (event != CHILD_NO_EVENT)
            status_line_hide(&capture->status_line);
        if (event == CHILD_SUSPEND)
            signals_suspend_self();
    }
    run->launch.end_us = clock_now_us();
}

static bool run_to_end(struct run *run, struct error *error)
{
    struct capture *capture = run->capture;
    struct recorder *recorder = &capture->recorder;
    run->launch.pid = (uint32_t)run->child.pid;
    run->launch.start_us = clock_now_us();
    int64_t start_unix_us = clock_read_us(CLOCK_REALTIME);
    capture->status = child_release(&run->child, error);
    if (capture->status)
        return false;

    capture_begin(capture);
    own_write_launch(&recorder->own, &run->launch, start_unix_us, capture->options->operands.items);
    recorder_add_own(recorder);
    collect_until_exit(run);
    stop_listening(run);
    own_write_launch_end(&recorder->own, &run->launch);
    recorder_add_own(recorder);
    capture_finish(capture);
    capture->status =
        run->launch.status + (run->launch.ending == PROCESS_KILLED ? STATUS_SIGNAL_BASE : 0);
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
