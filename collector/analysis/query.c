#include "analysis/query.h"

#include <regex.h>
#include <string.h>

#include "base/array.h"
#include "base/suggest.h"
#include "profile/timeline.h"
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

static bool parse_grouping(struct query *query, const char *value, struct error *error)
{
    static const char *const names[] = {"process", "thread"};
    size_t chosen;
    if (!suggest_choose("grouping", value, names, LENGTH_OF(names), &chosen, error))
        return false;
    query->group_by = (enum grouping)(GROUP_PROCESS + chosen);
    return true;
}

static bool parse_time(const char *value, int64_t *time_us, struct error *error)
{
    uint64_t parsed_us;
    if (settings_parse_time(value, &parsed_us)) {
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

const struct query_flag query_flag_table[] = {
    {"type", "TYPE", "what to measure (default cpu)", parse_type},
    {"from", "TIME", "start this long after the recording did", parse_from},
    {"to", "TIME", "end this long after the recording started", parse_to},
    {"process", "RE", "keep processes whose name, arguments or pid match", parse_process},
    {"thread", "RE", "keep threads whose name or id matches", parse_thread},
    {"group-by", "KEY", "add a root frame for each process or thread", parse_grouping},
};

const size_t query_flag_table_length = LENGTH_OF(query_flag_table);

bool query_check(const struct query *query, struct error *error)
{
    if (!query->to_us || query->from_us < query->to_us)
        return true;
    error_set(error, "--from is not before --to");
    return error_advise(error, "Both count from the start of the recording: --from 1s --to 2s.");
}

bool query_narrows(const struct query *query)
{
    return query->from_us || query->to_us || query->process || query->thread;
}

bool query_is_of_verdict(const struct query *query)
{
    return query->type == TYPE_LOST || query->type == TYPE_GROWING;
}
