#include "cli/pushing.h"

#include <string.h>

#include "base/numbers.h"
#include "cli/flags.h"
#include "cli/terminal.h"

#define USUAL_INTERVAL "15s"
#define USUAL_BACKLOG "32M"
#define USUAL_SERIES "1000"

enum { MAX_SERIES = 4997, MAX_INTERVAL_US = 600 * SECOND_US };

static const char *const loss_names[PUSH_LOSSES] = {
    [PUSH_LOSS_REFUSED] = "refused",
    [PUSH_LOSS_ATTEMPTS] = "lost after every retry",
    [PUSH_LOSS_BACKLOG] = "lost to a full backlog",
    [PUSH_LOSS_AGE] = "lost as too old",
    [PUSH_LOSS_SHUTDOWN] = "lost at shutdown",
};

static bool apply_interval(const struct flag *flag, const char *value, struct options *options,
                           struct error *error)
{
    return (flag_apply_time(flag, value, options, error) &&
            options->push.every_us % SECOND_US == 0 && options->push.every_us <= MAX_INTERVAL_US) ||
           flag_refuse(flag, value, "whole seconds, from 1s to 10m", error);
}

static bool apply_backlog(const struct flag *flag, const char *value, struct options *options,
                          struct error *error)
{
    return (quantity_parse_size(value, &options->push.backlog_bytes) &&
            options->push.backlog_bytes) ||
           flag_refuse(flag, value, "a size above 0, such as 32M", error);
}

static bool apply_series(const struct flag *flag, const char *value, struct options *options,
                         struct error *error)
{
    size_t count = options->push.max_series = strtoul(value, NULL, DECIMAL);
    return (count && count <= MAX_SERIES && has_only_digits(value)) ||
           flag_refuse(flag, value, "a whole number from 1 to 4997", error);
}

static const struct flag pushing_flags[] = {
    {"push", "URL", "also send profiles to Pyroscope", .apply = flag_apply_text,
     .row = FLAG_FIELD(push.url)},
    {"push-every", "T", "the length of a pushed profile", USUAL_INTERVAL, .apply = apply_interval,
     .row = FLAG_FIELD(push.every_us)},
    {"push-secret-file", "F", "its token or password; or " PUSH_SECRET_VARIABLE,
     .apply = flag_apply_text, .row = FLAG_FIELD(push.secret_file)},
    {"push-user", "NAME", "use Basic authentication, and not Bearer", .apply = flag_apply_text,
     .row = FLAG_FIELD(push.user)},
    {"push-tenant", "ID", "the tenant, for X-Scope-OrgID", .apply = flag_apply_text,
     .row = FLAG_FIELD(push.tenant)},
    {"push-backlog", "SIZE", "how much may wait to be sent", USUAL_BACKLOG, .apply = apply_backlog},
    {"push-series", "N", "how many sets of labels to use", USUAL_SERIES, .apply = apply_series},
};

void flags_add_pushing(struct flags *flags)
{
    flags_add_table(flags, pushing_flags, LENGTH_OF(pushing_flags));
}

static void add_count(struct text *line, size_t count, const char *what)
{
    if (count)
        text_format(line, ", %zu %s", count, what);
}

static void say_counts(const struct error *trouble, const struct push_counts *counts)
{
    struct text line = {0};
    for (size_t i = 0; i < PUSH_LOSSES; i++)
        add_count(&line, counts->lost[i], loss_names[i]);
    add_count(&line, counts->coarsened, "coarsened to fit");
    add_count(&line, counts->unlabelled, "with labels left out");
    add_count(&line, counts->skipped_intervals, "intervals skipped");
    if (trouble)
        terminal_say("prof: cannot push: %s. %s", trouble->cause, trouble->next_step);
    terminal_say("prof: pushed %zu profile%s%s", counts->accepted,
                 units_plural((double)counts->accepted), text_string(&line));
    text_free(&line);
}

bool pushing_prepare(struct pusher **pusher, const struct options *options, struct error *error)
{
    *pusher = NULL;
    struct push_settings settings = options->push;
    if (!settings.url) {
        if (!settings.secret_file && !settings.user && !settings.tenant && !settings.every_us &&
            !settings.backlog_bytes && !settings.max_series)
            return true;
        error_set(error, "the --push-... flags have no use without --push");
        return error_advise(error, "Add --push URL, or leave them out.");
    }
    struct options usual = {0};
    for (size_t i = 0; i < LENGTH_OF(pushing_flags); i++) {
        const struct flag *flag = &pushing_flags[i];
        if (flag->fallback)
            flag->apply(flag, flag->fallback, &usual, error);
    }
    if (!settings.every_us)
        settings.every_us = usual.push.every_us;
    if (!settings.backlog_bytes)
        settings.backlog_bytes = usual.push.backlog_bytes;
    if (!settings.max_series)
        settings.max_series = usual.push.max_series;
    *pusher = pusher_new(&settings, say_counts, error);
    return *pusher != NULL;
}

void pushing_finish(struct pusher *pusher)
{
    struct push_counts counts;
    if (pusher && pusher_stop(pusher, &counts))
        say_counts(NULL, &counts);
    pusher_free(pusher);
}
