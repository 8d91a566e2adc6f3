/* The flags that say how `prof record` runs its command, and what becomes of the results.
 * A flag's row is the offset in the options of what it sets. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/options.h"

#define FIELD(member) (&(const size_t){offsetof(struct options, member)})

enum { MAX_TITLE_CHARACTERS = 200 };

static void *field_of(const struct flag *flag, struct options *options)
{
    return (char *)options + *(const size_t *)flag->row;
}

static bool apply_text(const struct flag *flag, const char *value, struct options *options,
                       struct error *error)
{
    *(const char **)field_of(flag, options) = value;
    return value[strspn(value, " \t\n")] ||
           error_set(error, "--%s needs a value, %s", flag->name, flag->value_name);
}

static bool apply_title(const struct flag *flag, const char *value, struct options *options,
                        struct error *error)
{
    if (string_characters(value) <= MAX_TITLE_CHARACTERS)
        return apply_text(flag, value, options, error);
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
        return apply_text(flag, value, options, error);
    error_set(error, "--%s: cannot enter %s: %s", flag->name, value, strerror(failure));
    return error_advise(error, "Name a folder that exists, and that you may enter.");
}

static bool apply_time(const struct flag *flag, const char *value, struct options *options,
                       struct error *error)
{
    return flag_parse_time(flag, value, field_of(flag, options), error);
}

static const struct flag running_flags[] = {
    {"on-port", "LOAD", "once it listens, run LOAD with $PORT, then stop it", .apply = apply_text,
     .row = FIELD(workload.command)},
    {"html", "PATH", "where the page goes, named as for -o; - is stdout", .apply = apply_text,
     .row = FIELD(page)},
    {"title", "TEXT", "a heading for the summary and the page", .apply = apply_title,
     .row = FIELD(title)},
    {"open", NULL, "open the page in a browser", .apply = flag_apply_switch,
     .row = FIELD(opens_page)},
    {"collect-only", NULL, "write the recording, and no page or summary",
     .apply = flag_apply_switch, .row = FIELD(collects_only)},
    {"cwd", "DIR", "run the command in this folder", .apply = apply_folder,
     .row = FIELD(working_folder)},
    {"port-timeout", "T", "how long --on-port waits for a port", WORKLOAD_PORT_TIMEOUT,
     .apply = apply_time, .row = FIELD(workload.port_timeout_us)},
    {"stop-timeout", "T", "from SIGINT to SIGTERM, and on to SIGKILL", WORKLOAD_STOP_TIMEOUT,
     .apply = apply_time, .row = FIELD(workload.stop_timeout_us)},
};

void flags_add_running(struct flags *flags)
{
    for (size_t i = 0; i < LENGTH_OF(running_flags); i++)
        array_push(&flags->list, running_flags[i]);
}

void flags_add_results(struct flags *flags)
{
    flags_add_some(flags, flags_add_running,
                   (const char *[]){"html", "title", "open", "collect-only", NULL});
}
