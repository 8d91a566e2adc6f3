#include "analysis/query.h"

#include <string.h>

#include "base/strings.h"
#include "profile/context.h"

const char *const preset_names[PRESETS] = {[PRESET_APP] = "app",
                                           [PRESET_NO_STDLIB] = "no-stdlib",
                                           [PRESET_NO_IDLE] = "no-idle",
                                           [PRESET_FOLD_RECURSION] = "fold-recursion",
                                           [PRESET_SCRIPT] = "script"};

const char *const origin_key_names[ORIGIN_KEYS] = {
    [ORIGIN_BINARY] = "binary", [ORIGIN_FILE] = "file", [ORIGIN_PACKAGE] = "package"};

bool query_check(const struct query *query, struct error *error)
{
    if (!query->to_us || query->from_us < query->to_us)
        return true;
    error_set(error, "--from is not before --to");
    return error_advise(error, "Both count from the start of the recording: --from 1s --to 2s.");
}

bool query_restacks(const struct query *query)
{
    bool has_preset = memchr(query->presets, true, sizeof query->presets);
    return query->focus.count || query->ignore.count || query->hide.count || query->rename.count ||
           has_preset || query->map_frames;
}

bool query_narrows(const struct query *query)
{
    return query->from_us || query->to_us || query->process || query->thread || query->span ||
           query->tags.count || query_restacks(query);
}

bool query_is_of_verdict(const struct query *query)
{
    return query->type == TYPE_LOST || query->type == TYPE_GROWING;
}

const char *query_group_key(const struct query *query)
{
    static const char *const keys[] = {[GROUP_PROCESS] = "process", [GROUP_THREAD] = "thread"};
    if (query->group_label)
        return *query->group_label ? query->group_label : "span";
    return query->group_origin ? origin_key_names[query->group_origin] : keys[query->group_by];
}

static void describe(struct text *flags, const char *flag, const char *value)
{
    if (!value)
        return;
    text_format(flags, "%s--%s%s", flags->length ? " " : "", flag, *value ? " " : "");
    text_add_clean(flags, value, strlen(value));
}

static void describe_each(struct text *flags, const char *flag, const struct repeated *repeated)
{
    for (size_t i = 0; i < repeated->count; i++)
        describe(flags, flag, repeated->values[i]);
}

char *query_describe(const struct query *query)
{
    struct text flags = {0};
    describe(&flags, "process", query->process);
    describe(&flags, "thread", query->thread);
    describe(&flags, "span", query->span);
    describe_each(&flags, "tag", &query->tags);
    if (query->from_us)
        describe(&flags, "from", units_time(query->from_us).text);
    if (query->to_us)
        describe(&flags, "to", units_time(query->to_us).text);
    describe_each(&flags, "focus", &query->focus);
    describe_each(&flags, "ignore", &query->ignore);
    describe_each(&flags, "hide", &query->hide);
    describe_each(&flags, "rename", &query->rename);
    for (size_t i = 0; i < PRESETS; i++)
        describe(&flags, "preset", query->presets[i] ? preset_names[i] : NULL);
    describe(&flags, "unmerged", query->splits_tiers ? "" : NULL);
    describe(&flags, "native-only", query->is_native_only ? "" : NULL);
    /* The command may hold a path or a secret. */
    describe(&flags, "map-frames", query->map_frames ? "" : NULL);
    return text_take(&flags);
}

static bool is_of_traces(const char *tag)
{
    return tag && (string_starts_with(tag, CONTEXT_TRACE_KEY) ||
                   string_starts_with(tag, CONTEXT_SPAN_KEY));
}

bool query_names_traces(const struct query *query)
{
    bool is_named = is_of_traces(query->group_label);
    for (size_t i = 0; i < query->tags.count; i++)
        is_named |= is_of_traces(query->tags.values[i]);
    return is_named;
}
