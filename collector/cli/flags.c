/* The families of flags, made from the tables of settings, queries and formats. */
#include "cli/flags.h"

#include <errno.h>
#include <string.h>

#include "base/numbers.h"
#include "base/suggest.h"

/* The command inherits prof's environment, so that is how a flag reaches the shim. */
static bool apply_setting(const struct flag *flag, const char *value, struct options *options,
                          struct error *error)
{
    const struct setting *setting = flag->row;
    if (!setting->parse(&options->settings, value))
        return flag_refuse(flag, value, setting->expected, error);
    setenv(setting->variable, value, true);
    return true;
}

static bool refuse_collector(const struct flag *flag, const char *value, struct options *options,
                             struct error *error)
{
    (void)options;
    error_set(error, "--%s has no use here: `prof record` is the collector", flag->name);
    return error_advise(error, "To stream elsewhere, preload libprof.so with PROF_COLLECTOR=%s.",
                        value);
}

void flags_add_settings(struct flags *flags)
{
    for (size_t i = 0; i < settings_table_length; i++) {
        const struct setting *setting = &settings_table[i];
        bool is_collector = strcmp(setting->flag, "collector") == 0;
        array_push(&flags->list,
                   (struct flag){.name = setting->flag,
                                 .value_name = setting->value_name,
                                 .meaning = is_collector ? NULL : setting->meaning,
                                 .fallback = setting->fallback,
                                 .letter = strcmp(setting->flag, "output") == 0 ? 'o' : '\0',
                                 .apply = is_collector ? refuse_collector : apply_setting,
                                 .row = setting});
    }
}

static bool apply_query(const struct flag *flag, const char *value, struct options *options,
                        struct error *error)
{
    const struct query_flag *query_flag = flag->row;
    return query_flag->parse(&options->query, value, error) ||
           error_place(error, "--%s", flag->name);
}

void flags_add_query(struct flags *flags)
{
    for (size_t i = 0; i < query_flag_table_length; i++) {
        const struct query_flag *row = &query_flag_table[i];
        array_push(&flags->list, (struct flag){.name = row->name,
                                               .value_name = row->value_name,
                                               .meaning = row->meaning,
                                               .apply = apply_query,
                                               .row = row});
    }
}

static bool apply_output(const struct flag *flag, const char *value, struct options *options,
                         struct error *error)
{
    options->output = value;
    return *value || error_set(error, "--%s needs a path", flag->name);
}

void flags_add_output(struct flags *flags)
{
    array_push(&flags->list, (struct flag){.name = "output",
                                           .value_name = "FILE",
                                           .meaning = "write to this file",
                                           .letter = 'o',
                                           .apply = apply_output});
}

static bool apply_format(const struct flag *flag, const char *value, struct options *options,
                         struct error *error)
{
    (void)flag;
    return format_choose(value, &options->format, error);
}

static bool apply_limit(const struct flag *flag, const char *value, struct options *options,
                        struct error *error)
{
    errno = 0;
    options->limit = strtoul(value, NULL, DECIMAL);
    if (options->limit && !errno && has_only_digits(value))
        return true;
    return flag_refuse(flag, value, "a whole number from 1 up", error);
}

void flags_add_format(struct flags *flags)
{
    array_push(&flags->list, (struct flag){.name = "format",
                                           .value_name = "FORMAT",
                                           .meaning = "default: from -o's extension, or else text",
                                           .apply = apply_format,
                                           .row = format_table});
    array_push(&flags->list, (struct flag){.name = "limit",
                                           .value_name = "N",
                                           .meaning = "list at most N rows, in text and json",
                                           .apply = apply_limit});
}

static bool apply_text_or_json(const struct flag *flag, const char *value, struct options *options,
                               struct error *error)
{
    static const char *const names[] = {"text", "json"};
    size_t chosen;
    options->format = format_named(value);
    return suggest_choose(flag->name, value, names, LENGTH_OF(names), &chosen, error);
}

void flags_add_text_or_json(struct flags *flags)
{
    array_push(&flags->list, (struct flag){.name = "format",
                                           .value_name = "FORMAT",
                                           .meaning = "text or json",
                                           .fallback = "text",
                                           .apply = apply_text_or_json});
}

void flags_add_duration(struct flags *flags)
{
    static const size_t duration_us = offsetof(struct options, duration_us);
    array_push(&flags->list, (struct flag){.name = "duration",
                                           .value_name = "T",
                                           .meaning = "detach after this long, such as 30s",
                                           .apply = flag_apply_time,
                                           .row = &duration_us});
}

static bool apply_pid(const struct flag *flag, const char *value, struct options *options,
                      struct error *error)
{
    options->pid = value;
    return *value || error_set(error, "--%s needs a pid or a name", flag->name);
}

void flags_add_pid(struct flags *flags)
{
    array_push(&flags->list, (struct flag){.name = "pid",
                                           .value_name = "PID|NAME",
                                           .meaning = "attach to this process and its descendants",
                                           .letter = 'p',
                                           .apply = apply_pid});
}

void flags_add_page(struct flags *flags)
{
    static const size_t embeds_source = offsetof(struct options, embeds_source);
    array_push(&flags->list,
               (struct flag){.name = "embed-source",
                             .meaning = "put the source lines that have cost in the page",
                             .apply = flag_apply_switch,
                             .row = &embeds_source});
}

void flags_add_common(struct flags *flags)
{
    static const size_t wants_help = offsetof(struct options, wants_help);
    bool has_all_settings = false;
    for (size_t i = 0; i < flags->list.count; i++)
        has_all_settings |= strcmp(flags->list.items[i].name, "show-secrets") == 0;
    if (!has_all_settings)
        flags_add_some(flags, flags_add_settings, (const char *[]){"show-secrets", NULL});
    array_push(&flags->list,
               (struct flag){
                   .name = "help", .letter = 'h', .apply = flag_apply_switch, .row = &wants_help});
}

void flags_add_attach(struct flags *flags)
{
    static const size_t wants_scan = offsetof(struct options, wants_scan);
    flags_add_some(
        flags, flags_add_settings,
        (const char *[]){"output", "cpu-hz", "wall-hz", "max-size", "dir", "quiet", NULL});
    array_push(&flags->list,
               (struct flag){.name = "scan",
                             .meaning = "sample the heap finely, and end with a scan for leaks",
                             .apply = flag_apply_switch,
                             .row = &wants_scan});
}

void flags_add_top(struct flags *flags)
{
    flags_add_some(flags, flags_add_query, (const char *[]){"type", "process", "thread", NULL});
    flags_add_some(flags, flags_add_format, (const char *[]){"limit", NULL});
    flags_add_some(flags, flags_add_settings, (const char *[]){"cpu-hz", "wall-hz", "dir", NULL});
}

void flags_add_ps(struct flags *flags)
{
    flags_add_some(flags, flags_add_settings, (const char *[]){"dir", NULL});
}

void flags_add_doctor(struct flags *flags)
{
    flags_add_some(flags, flags_add_settings, (const char *[]){"output", "cpu-hz", "dir", NULL});
}

void flags_add_limit(struct flags *flags)
{
    flags_add_some(flags, flags_add_format, (const char *[]){"limit", NULL});
}

void flags_add_json(struct flags *flags)
{
    flags_add_text_or_json(flags);
    flags_add_limit(flags);
}
