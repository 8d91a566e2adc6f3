#include "cli/capture_attach.h"

#include <unistd.h>

#include "base/clock.h"
#include "cli/terminal.h"
#include "ingest/signals.h"

enum { DETACH_PATIENCE_US = 3 * SECOND_US };

static bool open_output(struct attached *attached, struct error *error)
{
    const struct procfs_process *process = &attached->process;
    char *program = procfs_program(process);
    bool ok = capture_open_output(attached->capture, process->name, process->pid, program, error);
    free(program);
    return ok;
}

bool attached_open(struct attached *attached, struct capture *capture, const char *pid_or_name,
                   struct error *error)
{
    const struct options *options = capture->options;
    *attached = (struct attached){.capture = capture, .signals = -1};
    struct approach approach = {.greeting = {.kind = CONTROL_ATTACH,
                                             .flags = capture->hunts_leaks ? CONTROL_FINE_HEAP : 0,
                                             .cpu_hz = options->settings.cpu_hz,
                                             .wall_hz = options->settings.wall_hz}};
    signals_harden_self();
    if (approach_open(&approach, pid_or_name, options->settings.directory,
                      options->settings.show_secrets, error)) {
        attached->process = approach.process;
        attached->signals = signals_open(error);
    }
    if (attached->signals >= 0 && open_output(attached, error))
        attached->attachment = attachment_new(&approach, &capture->recorder, error);
    approach_close(&approach);
    if (!attached->attachment)
        return false;
    capture_begin(capture);
    if (!attached->process.is_out_of_sight)
        symbols_expect(capture->symbols, attached->process.pid);
    return true;
}

void attached_close(struct attached *attached)
{
    attachment_free(attached->attachment);
    if (attached->signals >= 0)
        close(attached->signals);
}

/* False if the user asks for an end. */
static bool step(struct attached *attached, const char *activity, const char *ctrl_c)
{
    struct capture *capture = attached->capture;
    attachment_wait(attached->attachment, attached->signals, -1);
    symbols_prepare(capture->symbols);
    capture_show_progress(capture, activity, ctrl_c);
    enum signals_event event = signals_next(attached->signals);
    if (event == SIGNALS_SUSPEND) {
        status_line_hide(&capture->status_line);
        signals_suspend_self();
    }
    return event != SIGNALS_END;
}

static void watch(struct attached *attached, int64_t duration_us)
{
    const struct capture *capture = attached->capture;
    while (step(attached, "attached", "detaches") && attachment_count(attached->attachment).alive &&
           !capture->recorder.is_full &&
           (!duration_us || clock_now_us() - capture->start_us < duration_us))
        continue;
}

static void scan(struct attached *attached)
{
    const struct capture *capture = attached->capture;
    attachment_scan(attached->attachment);
    while (attachment_count(attached->attachment).scanning && !capture->recorder.is_full &&
           step(attached, "scanning; attached", "skips the scan"))
        continue;
}

static void detach(struct attached *attached)
{
    int64_t deadline_us = clock_now_us() + DETACH_PATIENCE_US;
    attachment_detach(attached->attachment);
    while (attachment_count(attached->attachment).connected && clock_now_us() < deadline_us &&
           step(attached, "detaching; attached", "stops waiting"))
        continue;
    attachment_finish(attached->attachment);
}

static void say_what_is_missing(const struct attached *attached)
{
    struct attachment_counts counts = attachment_count(attached->attachment);
    if (counts.missed)
        terminal_say("prof: left out %zu descendant%s whose shim refused or did not answer. "
                     "Attach by pid to be told why.",
                     counts.missed, units_plural((double)counts.missed));
    if (counts.unscanned)
        terminal_say("prof: the scan of %zu process%s did not finish, so lost blocks may be "
                     "missing. A process must keep running until its scan is over.",
                     counts.unscanned, counts.unscanned == 1 ? "" : "es");
}

void attached_collect(struct attached *attached, int64_t duration_us)
{
    watch(attached, duration_us);
    if (attached->capture->hunts_leaks)
        scan(attached);
    detach(attached);
    capture_finish(attached->capture);
    say_what_is_missing(attached);
}

bool capture_attach(struct capture *capture, const char *pid_or_name, struct error *error)
{
    struct attached attached;
    int64_t duration_us = capture->options->duration_us;
    bool ok = attached_open(&attached, capture, pid_or_name, error);
    if (ok && !capture->options->settings.quiet)
        terminal_say("prof: attached to %s (%d) %s%s", attached.process.name, attached.process.pid,
                     duration_us ? "for " : "until Ctrl-C",
                     duration_us ? units_time(duration_us).text : "");
    if (ok)
        attached_collect(&attached, duration_us);
    attached_close(&attached);
    return ok;
}
