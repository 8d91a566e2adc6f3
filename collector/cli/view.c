#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/strings.h"
#include "cli/browser.h"
#include "cli/commands.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/store_query.h"
#include "cli/terminal.h"
#include "formats/json_parts.h"
#include "ingest/listener.h"

static char *write_temporary_page(const struct report *report, struct error *error)
{
    char *path = memory_format("%s/prof-view-XXXXXX.html", listener_temporary_folder());
    int descriptor = mkostemps(path, (int)strlen(".html"), O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, "cannot write %s: %s", path, strerror(errno));
        error_advise(error, "Name a file for the page with -o.");
    } else {
        close(descriptor);
        if (output_write_page(path, *report, error))
            return path;
        unlink(path);
    }
    free(path);
    return NULL;
}

/* The page beside a recording shows all of it and no secret or source; any other is a temporary
 * one. */
static char *write_page(const struct options *options, const struct report *report,
                        struct error *error)
{
    if (options->output)
        return output_write(options->output, format_named("html"), *report, error)
                   ? memory_copy_string(options->output)
                   : NULL;
    const char *recording = options->operands.items[0];
    if (options->operands.count == 1 && !store_query_is_asked(options) &&
        !path_is_standard(recording) && !query_narrows(&options->query) &&
        !options->settings.show_secrets && !options->embeds_source) {
        char *path = output_page_path(recording);
        if (output_write_page(path, *report, error))
            return path;
        free(path);
    }
    return write_temporary_page(report, error);
}

static void write_json(const struct report *report, const char *page)
{
    json_t *root = json_document_new();
    put_string(root, "page", page);
    json_t *warnings = put_array(root, "warnings");
    const struct warning *warning;
    for (size_t next = 0;
         json_array_size(warnings) < report_limited(report, SIZE_MAX) &&
         (warning = findings_next_warning(report->findings, 1U << report->query->type, &next));)
        append_warning(warnings, warning);
    json_document_finish(root, stdout);
}

int view_run(const struct options *options)
{
    struct loaded loaded;
    struct error error;
    if (options_want_json(options) && options->output && path_is_standard(options->output)) {
        error_set(&error, "the page and the JSON cannot both go to standard output");
        error_advise(&error, "Name a file for the page with -o.");
        return terminal_fail(&error, STATUS_ERROR);
    }
    char *path = loaded_read(&loaded, options, SAMPLE_TIMES_SHOWN, &error)
                     ? write_page(options, &loaded.report, &error)
                     : NULL;
    if (!path) {
        loaded_free(&loaded);
        return terminal_fail(&error, STATUS_ERROR);
    }
    char *absolute = !path_is_standard(path) ? realpath(path, NULL) : NULL;
    if (absolute) {
        const char *shown = code_name(&loaded.profile->code, absolute);
        if (options_want_json(options))
            write_json(&loaded.report, shown);
        else
            puts(shown);
        if (browser_is_at_hand())
            browser_open(absolute);
    }
    free(absolute);
    free(path);
    loaded_free(&loaded);
    return 0;
}
