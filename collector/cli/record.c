#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/status_line.h"
#include "cli/terminal.h"
#include "formats/summary.h"
#include "ingest/child.h"
#include "ingest/destination.h"
#include "ingest/intake.h"
#include "ingest/listener.h"
#include "ingest/program.h"
#include "ingest/recorder.h"
#include "ingest/shim_path.h"
#include "profile/command_line.h"
#include "recording/own_records.h"
#include "symbols/symbols.h"
#include "wire/control.h"

enum { PROGRESS_MS = 500, MICROSECOND_NS = 1000 };

struct run {
    const struct options *options;
    struct listener listener;
    struct intake *intake;
    struct child child;
    struct destination destination;
    struct recorder recorder;
    struct symbols *symbols;
    struct launch launch;
    struct loaded loaded;
    struct status_line status_line;
    int64_t progress_due_us;
};

static int64_t now_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND_US + now.tv_nsec / MICROSECOND_NS;
}

static bool point_at_shim(const struct listener *listener, struct error *error)
{
    char *shim = shim_path_find(error);
    if (!shim)
        return false;
    const char *others = getenv("LD_PRELOAD");
    char *preload = others && *others ? memory_format("%s:%s", shim, others) : NULL;
    setenv("LD_PRELOAD", preload ? preload : shim, true);
    setenv("PROF_COLLECTOR", listener->path, true);
    unsetenv(CONTROL_TREE_VARIABLE);
    free(preload);
    free(shim);
    return true;
}

/* Does all that can be refused, with the command forked but held. */
static bool prepare(struct run *run, struct error *error)
{
    char *const *arguments = run->options->operands.items;
    char *program = program_find(arguments[0]);
    run->launch.obstacle = program_obstacle(program);
    bool ok =
        listener_open(&run->listener, error) && point_at_shim(&run->listener, error) &&
        child_fork(&run->child, arguments, error) &&
        destination_open(&run->destination, run->options->settings.output,
                         path_base_name(arguments[0]), (uint32_t)run->child.pid, program, error);
    free(program);
    if (ok)
        run->intake = intake_new(recorder_receive, &run->recorder, error);
    return run->intake != NULL;
}

static void begin_recording(struct run *run, int64_t start_unix_us)
{
    struct profile *profile = run->loaded.profile = profile_new();
    profile->show_secrets = run->options->show_secrets;
    run->symbols = symbols_new(profile, getenv(SYMBOL_PATH_VARIABLE));
    destination_claim(&run->destination);
    recorder_init(&run->recorder, profile, run->destination.descriptor,
                  run->options->settings.max_size_bytes);
    run->launch.pid = (uint32_t)run->child.pid;
    own_write_launch(&run->recorder.own, &run->launch, start_unix_us, run->options->operands.items);
    recorder_add_own(&run->recorder);
}

static void show_progress(struct run *run)
{
    int64_t time_us = now_us(CLOCK_MONOTONIC);
    if (time_us < run->progress_due_us)
        return;
    run->progress_due_us = time_us + PROGRESS_MS * MILLISECOND_US;
    size_t processes = run->loaded.profile->processes.count - 1;
    char *text = memory_format(
        "prof: %s for %lld s, %zu process%s, %s. Ctrl-C ends it and reports.",
        run->recorder.is_full ? "at the size limit, running" : "recording",
        (long long)((time_us - run->launch.start_us) / SECOND_US), processes,
        processes == 1 ? "" : "es", units_show(UNIT_BYTES, (double)run->recorder.size_bytes).text);
    status_line_show(&run->status_line, text);
    free(text);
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

static void collect_until_exit(struct run *run)
{
    bool shows_progress = !run->options->settings.quiet && terminal_is_capable(STDERR_FILENO);
    run->progress_due_us = run->launch.start_us + SECOND_US;
    for (enum child_event event = CHILD_NO_EVENT; event != CHILD_ENDED;) {
        struct pollfd watched[] = {{.fd = intake_descriptor(run->intake), .events = POLLIN},
                                   {.fd = run->listener.descriptor, .events = POLLIN},
                                   {.fd = run->child.signals, .events = POLLIN}};
        poll(watched, LENGTH_OF(watched), shows_progress ? PROGRESS_MS : -1);
        if (watched[0].revents)
            intake_read(run->intake);
        if (watched[1].revents)
            accept_waiting(run);
        if (run->recorder.is_full && run->listener.path)
            stop_listening(run);
        symbols_prepare(run->symbols);
        if (shows_progress)
            show_progress(run);
        event = watched[2].revents ? child_next_event(&run->child, &run->launch) : CHILD_NO_EVENT;
        if (event != CHILD_NO_EVENT)
            status_line_hide(&run->status_line);
        if (event == CHILD_SUSPEND)
            child_suspend_self();
    }
    run->launch.end_us = now_us(CLOCK_MONOTONIC);
}

static void finish_recording(struct run *run)
{
    stop_listening(run);
    own_write_launch_end(&run->recorder.own, &run->launch);
    recorder_add_own(&run->recorder);
    recorder_finish(&run->recorder);
    symbols_resolve(run->symbols);
    recorder_store_symbols(&run->recorder);
}

static void say_next_steps(const struct run *run, const char *page)
{
    struct text path = {0};
    command_line_quote(&path, run->destination.path);
    terminal_say("Flame graphs: %s   More: prof report %s", page, text_string(&path));
    text_free(&path);
}

/* False if the recording or the page could not be written. */
static bool present(struct run *run)
{
    loaded_analyse(&run->loaded, run->options, run->destination.path);
    struct report report = run->loaded.report;
    struct error error;
    char *page = run->destination.is_regular ? output_page_path(run->destination.path) : NULL;
    bool ok = !page || output_write_page(page, report, &error);
    if (!run->options->settings.quiet) {
        terminal_fit_report(&report, STDERR_FILENO);
        /* The command's last line, or an echoed ^C, may have no newline. */
        if (isatty(STDERR_FILENO))
            fputc('\n', stderr);
        summary_write(stderr, &report);
        if (page && ok && run->loaded.findings->process_count)
            say_next_steps(run, page);
    }
    if (!ok)
        terminal_fail(&error, STATUS_RECORD_FAILED);
    if (run->recorder.has_failed)
        terminal_fail(&run->recorder.failure, STATUS_RECORD_FAILED);
    free(page);
    return ok && !run->recorder.has_failed;
}

static int record(struct run *run)
{
    struct error error;
    if (!prepare(run, &error))
        return terminal_fail(&error, STATUS_RECORD_FAILED);
    run->launch.start_us = now_us(CLOCK_MONOTONIC);
    int64_t start_unix_us = now_us(CLOCK_REALTIME);
    int refusal = child_release(&run->child, &error);
    if (refusal)
        return terminal_fail(&error, refusal);

    begin_recording(run, start_unix_us);
    collect_until_exit(run);
    finish_recording(run);
    bool ok = present(run);
    int status =
        run->launch.status + (run->launch.ending == PROCESS_KILLED ? STATUS_SIGNAL_BASE : 0);
    return status || ok ? status : STATUS_RECORD_FAILED;
}

int record_run(const struct options *options)
{
    struct run run = {.options = options, .listener.descriptor = -1};
    int status = record(&run);
    symbols_free(run.symbols);
    recorder_free(&run.recorder);
    loaded_free(&run.loaded);
    intake_free(run.intake);
    destination_close(&run.destination);
    child_close(&run.child);
    listener_close(&run.listener);
    return status;
}
