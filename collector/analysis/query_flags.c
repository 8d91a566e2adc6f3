/* The flags that fill a query. */
#include "analysis/query.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/pattern.h"
#include "base/array.h"
#include "base/memory.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "base/units.h"
#include "wire/settings.h"

static bool parse_type(struct query *query, const char *value, struct error *error)
{
    const char *names[TYPE_COUNT];
    for (size_t i = 0; i < TYPE_COUNT; i++)
        names[i] = type_table[i].name;
    size_t chosen;
    if (!suggest_choose("type", value, names, TYPE_COUNT, &chosen, error))
        return false;
    query->type = (enum type_id)chosen;
    query->has_type = true;
    return true;
}

/* Any other word is a tag's key, which only a profile can show to be wrong. */
static bool parse_grouping(struct query *query, const char *value, struct error *error)
{
    static const char tag_prefix[] = "tag:";
    bool is_process = strcmp(value, "process") == 0;
    query->group_by = is_process                     ? GROUP_PROCESS
                      : strcmp(value, "thread") == 0 ? GROUP_THREAD
                                                     : GROUP_NONE;
    query->group_origin = ORIGIN_NONE;
    for (enum origin_key key = ORIGIN_BINARY; key < ORIGIN_KEYS; key++) {
        if (strcmp(value, origin_key_names[key]) == 0)
            query->group_origin = key;
    }
    query->group_label = strcmp(value, "span") == 0 ? "" : NULL;
    if (query_group_key(query))
        return true;
    query->group_label = string_past(value, tag_prefix);
    if (*query->group_label)
        return true;
    error_set(error, "it needs a key");
    return error_advise(error,
                        "Give process, thread, span, binary, file, package, or the key of a tag.");
}

static bool parse_time(const char *value, int64_t *time_us, struct error *error)
{
    uint64_t parsed_us;
    if (quantity_parse_time(value, &parsed_us)) {
        *time_us = (int64_t)parsed_us;
        return true;
    }
    error_set(error, "'%s' is not a time", value);
    return error_advise(error, "Give the time since the start, such as 250ms, 1.5s or 2m.");
}

static bool parse_from(struct query *query, const char *value, struct error *error)
{
    return parse_time(value, &query->from_us, error);
}

static bool parse_to(struct query *query, const char *value, struct error *error)
{
    if (!parse_time(value, &query->to_us, error))
        return false;
    if (query->to_us)
        return true;
    error_set(error, "a range that ends at 0 holds nothing");
    return error_advise(error, "Give a later time, or leave --to out.");
}

static bool check_pattern(const char *value, struct error *error)
{
    regex_t pattern;
    int failure = regcomp(&pattern, value, REG_EXTENDED | REG_NOSUB);
    if (!failure) {
        regfree(&pattern);
        return true;
    }
    char reason[ERROR_MAX_BYTES / 4];
    regerror(failure, &pattern, reason, sizeof reason);
    error_set(error, "'%s' is not a regular expression: %s", value, reason);
    return error_advise(error, "Put a backslash before ( [ { * + ? to match it as it is.");
}

static bool parse_process(struct query *query, const char *value, struct error *error)
{
    query->process = value;
    return check_pattern(value, error);
}

static bool parse_thread(struct query *query, const char *value, struct error *error)
{
    query->thread = value;
    return check_pattern(value, error);
}

static bool check_frame_pattern(const char *value, size_t length, struct error *error)
{
    if (!length) {
        error_set(error, "the regular expression is empty");
        return error_advise(error, "Give part of a function's name, or '.' for every function.");
    }
    struct pattern *pattern = pattern_new(value, length, error);
    bool is_valid = pattern != NULL;
    pattern_free(pattern);
    return is_valid;
}

static bool repeat(struct repeated *repeated, const char *value, struct error *error)
{
    if (repeated->count == QUERY_MAX_REPEATS) {
        error_set(error, "it is given more than %d times", QUERY_MAX_REPEATS);
        return error_advise(error, "Join expressions with |, or use --map-frames.");
    }
    repeated->values[repeated->count++] = value;
    return true;
}

static bool parse_span(struct query *query, const char *value, struct error *error)
{
    query->span = value;
    return check_pattern(value, error);
}

static bool parse_tag(struct query *query, const char *value, struct error *error)
{
    if (strchr(value, '=') && *value != '=')
        return repeat(&query->tags, value, error);
    error_set(error, "'%s' is not a key and a value", value);
    return error_advise(error, "Give both, such as pod=a1; --group-by KEY lists a key's values.");
}

static bool parse_focus(struct query *query, const char *value, struct error *error)
{
    return check_frame_pattern(value, strlen(value), error) && repeat(&query->focus, value, error);
}

static bool parse_ignore(struct query *query, const char *value, struct error *error)
{
    return check_frame_pattern(value, strlen(value), error) && repeat(&query->ignore, value, error);
}

static bool parse_hide(struct query *query, const char *value, struct error *error)
{
    return check_frame_pattern(value, strlen(value), error) && repeat(&query->hide, value, error);
}

static bool parse_rename(struct query *query, const char *value, struct error *error)
{
    const char *arrow = strstr(value, RENAME_ARROW);
    if (arrow)
        return check_frame_pattern(value, (size_t)(arrow - value), error) &&
               repeat(&query->rename, value, error);
    error_set(error, "'%s' has no " RENAME_ARROW, value);
    return error_advise(error,
                        "Give an expression and its replacement, in quotes: '^sqlite3.*=>sqlite'.");
}

static bool parse_presets(struct query *query, const char *value, struct error *error)
{
    char *list = memory_copy_string(value);
    bool ok = true;
    for (char *rest = list; ok && rest;) {
        size_t chosen;
        if ((ok = suggest_choose("preset", strsep(&rest, ","), preset_names, PRESETS, &chosen,
                                 error)))
            query->presets[chosen] = true;
    }
    free(list);
    return ok;
}

static bool parse_map_frames(struct query *query, const char *value, struct error *error)
{
    if (*value && !query->map_frames) {
        query->map_frames = value;
        return true;
    }
    error_set(error, "it needs one command");
    return error_advise(error,
                        "Give one, which may be a pipeline: 'sed s/old/new/ | grep -v idle'.");
}

static bool parse_min_percent(struct query *query, const char *value, struct error *error)
{
    char *end;
    query->min_percent = strtod(value, &end);
    if (end > value && (!*end || strcmp(end, "%") == 0) && query->min_percent >= 0 &&
        query->min_percent <= PERCENT)
        return true;
    error_set(error, "'%s' is not a percentage", value);
    return error_advise(error, "Give a number from 0 to 100, such as 0.5.");
}

static bool parse_reverse(struct query *query, const char *value, struct error *error)
{
    (void)value;
    (void)error;
    return query->is_reversed = true;
}

static bool parse_lines(struct query *query, const char *value, struct error *error)
{
    (void)value;
    (void)error;
    return query->splits_lines = true;
}

static bool parse_unmerged(struct query *query, const char *value, struct error *error)
{
    (void)value;
    (void)error;
    return query->splits_tiers = true;
}

static bool parse_native_only(struct query *query, const char *value, struct error *error)
{
    (void)value;
    (void)error;
    return query->is_native_only = true;
}

static bool parse_callers(struct query *query, const char *value, struct error *error)
{
    query->callers = value;
    return check_frame_pattern(value, strlen(value), error);
}

const struct query_flag query_flag_table[] = {
    {"type", "TYPE", "what to measure (default cpu, or the file's own)", parse_type},
    {"from", "TIME", "start this long after the recording did", parse_from},
    {"to", "TIME", "end this long after the recording started", parse_to},
    {"process", "RE", "keep processes whose name, arguments or pid match", parse_process},
    {"thread", "RE", "keep threads whose name or id matches", parse_thread},
    {"span", "RE", "keep what ran inside a span that matches", parse_span},
    {"tag", "K=V", "keep what has this tag", parse_tag},
    {"focus", "RE", "keep stacks with a function that matches", parse_focus},
    {"ignore", "RE", "drop stacks with a function that matches", parse_ignore},
    {"hide", "RE", "remove the frames that match", parse_hide},
    {"rename", "RE=>TEXT", "replace what matches in names", parse_rename},
    {"preset", "NAME", "app, script, no-stdlib, no-idle or fold-recursion", parse_presets},
    {"map-frames", "CMD", "pipe the folded stacks through a filter", parse_map_frames},
    {"group-by", "KEY", "process, thread, span, binary, file, package or tag", parse_grouping},
    {"reverse", NULL, "put the leaves first", parse_reverse},
    {"min-percent", "N", "hide frames under this share", parse_min_percent},
    {"lines", NULL, "split functions by source line", parse_lines},
    {"unmerged", NULL, "keep optimised and unoptimised JavaScript apart", parse_unmerged},
    {"native-only", NULL, "judge native memory, without a runtime's own heap", parse_native_only},
    {"callers", "RE", "show who calls these functions, and what they call", parse_callers},
};

const size_t query_flag_table_length = LENGTH_OF(query_flag_table);
