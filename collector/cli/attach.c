#include "cli/capture.h"
#include "cli/commands.h"
#include "cli/terminal.h"

int attach_run(const struct options *options)
{
    struct capture capture = {
        .options = options, .output = options->settings.output, .hunts_leaks = options->wants_scan};
    struct error error;
    int status = 0;
    if (!page_target_check_flags(options, options_want_json(options), &error) ||
        !capture_attach(&capture, options->operands.items[0], &error))
        status = terminal_fail(&error, STATUS_ERROR);
    else if (!capture_present(&capture, stdout))
        status = STATUS_ERROR;
    capture_free(&capture);
    return status;
}
