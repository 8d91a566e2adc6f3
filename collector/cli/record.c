#include <string.h>

#include "cli/capture.h"
#include "cli/commands.h"
#include "cli/terminal.h"

static bool check_flags(const struct options *options, struct error *error)
{
    const struct workload_plan *plan = &options->workload;
    if (plan->command || (!plan->port_timeout_us && !plan->stop_timeout_us))
        return page_target_check_flags(options, false, error);
    error_set(error, "--%s-timeout has no use without --on-port",
              plan->port_timeout_us ? "port" : "stop");
    return error_advise(error, "Add --on-port 'COMMAND', or leave it out.");
}

static void say_how_load_went(const struct capture *capture)
{
    const struct workload *workload = &capture->workload;
    if (workload->forcing_signal && capture_is_talkative(capture))
        terminal_say("prof: it took SIG%s to end the command, so its last moments may be missing. "
                     "--stop-timeout gives it longer.",
                     sigabbrev_np(workload->forcing_signal));
    if (workload->has_failed)
        terminal_fail(&workload->failure, 0);
}

int record_run(const struct options *options)
{
    struct capture capture = {.options = options,
                              .output = options->settings.output,
                              .sends_stdout_to_stderr = page_target_takes_stdout(options)};
    struct error error;
    if (!check_flags(options, &error))
        return terminal_fail(&error, STATUS_RECORD_FAILED);
    if (!capture_command(&capture, &error))
        terminal_fail(&error, capture.status);
    else if (!capture_present(&capture, stderr) && !capture.status)
        capture.status = STATUS_RECORD_FAILED;
    say_how_load_went(&capture);
    int status = capture.status;
    capture_free(&capture);
    return status;
}
