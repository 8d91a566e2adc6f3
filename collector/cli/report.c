#include "cli/commands.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/terminal.h"

int report_run(const struct options *options)
{
    const struct format *format = output_format(options->format, options->output);
    struct loaded loaded;
    struct error error;
    bool is_page = format == format_named("html");
    if (options->embeds_source && !is_page) {
        error_set(&error, "--embed-source has no use in the format %s", format->name);
        error_advise(&error, "Ask for the page, with -o page.html or --format html.");
        return terminal_fail(&error, STATUS_ERROR);
    }
    enum sample_times times = format->shows_times ? SAMPLE_TIMES_SHOWN : SAMPLE_TIMES_UNUSED;
    bool ok = loaded_read(&loaded, options, times, &error) &&
              output_write(options->output, format, loaded.report, &error);
    if (ok && !format->shows_warnings)
        terminal_say_warnings(&loaded.report);
    loaded_free(&loaded);
    return ok ? 0 : terminal_fail(&error, STATUS_ERROR);
}
