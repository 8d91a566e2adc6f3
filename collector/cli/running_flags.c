/* The flags that say how `prof record` runs its command, and what becomes of the results. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/flags.h"

enum { MAX_TITLE_CHARACTERS = 200 };

static bool apply_title(const struct flag *flag, const char *value, struct options *options,
                        struct error *error)
{
    if (string_characters(value) <= MAX_TITLE_CHARACTERS)
        return flag_apply_text(flag, value, options, error);
    error_set(error, "--%s has %zu characters", flag->name, string_characters(value));
    return error_advise(error, "Give at most %d.", MAX_TITLE_CHARACTERS);
}

static bool apply_folder(const struct flag *flag, const char *value, struct options *options,
                         struct error *error)
{
    char *inside = memory_format("%s/.", value);
    int failure = access(inside, X_OK) == 0 ? 0 : errno;
    free(inside);
    if (!failure)
        return flag_apply_text(flag, value, options, error);
    error_set(error, "--%s: cannot enter %s: %s", flag->name, value, strerror(failure));
    return error_advise(error, "Name a folder that exists, and that you may enter.");
}

static const struct flag running_flags[] = {
    {"on-port", "LOAD", "once it listens, run LOAD with $PORT, then stop it",
     .apply = flag_apply_text, .row = FLAG_FIELD(workload.command)},
    {"html", "PATH", "where the page goes, named as for -o; - is stdout", .apply = flag_apply_text,
     .row = FLAG_FIELD(page)},
    {"title", "TEXT", "a heading for the summary and the page", .apply = apply_title,
     .row = FLAG_FIELD(title)},
    {"json", "PATH", "write the report as JSON there too; - is stdout", .apply = flag_apply_text,
     .row = FLAG_FIELD(json)},
    {"open", NULL, "open the page in a browser", .apply = flag_apply_switch,
     .row = FLAG_FIELD(opens_page)},
    {"collect-only", NULL, "write the recording, and no page or summary",
     .apply = flag_apply_switch, .row = FLAG_FIELD(collects_only)},
    {"cwd", "DIR", "run the command in this folder", .apply = apply_folder,
     .row = FLAG_FIELD(working_folder)},
    {"port-timeout", "T", "how long --on-port waits for a port", WORKLOAD_PORT_TIMEOUT,
     .apply = flag_apply_time, .row = FLAG_FIELD(workload.port_timeout_us)},
    {"stop-timeout", "T", "from SIGINT to SIGTERM, and on to SIGKILL", WORKLOAD_STOP_TIMEOUT,
     .apply = flag_apply_time, .row = FLAG_FIELD(workload.stop_timeout_us)},
};

void flags_add_running(struct flags *flags)
{
    flags_add_table(flags, running_flags, LENGTH_OF(running_flags));
}

void flags_add_results(struct flags *flags)
{
    flags_add_some(flags, flags_add_running,
                   (const char *[]){"html", "title", "open", "collect-only", NULL});
}
