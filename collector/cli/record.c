#include "cli/capture.h"
#include "cli/commands.h"
#include "cli/terminal.h"

int record_run(const struct options *options)
{
    struct capture capture = {.options = options, .output = options->settings.output};
    struct error error;
    if (!capture_command(&capture, &error))
        terminal_fail(&error, capture.status);
    else if (!capture_present(&capture, stderr) && !capture.status)
        capture.status = STATUS_RECORD_FAILED;
    int status = capture.status;
    capture_free(&capture);
    return status;
}
