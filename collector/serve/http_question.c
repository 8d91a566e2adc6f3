#include "serve/http_question.h"

#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "serve/http_guard.h"
#include "wire/settings.h"

#define BEFORE_PREFIX "before-"

enum { MAX_UNIX_DIGITS = 11 };

struct parsing {
    struct question *question;
    struct scope *scope;
    const char *value;
    struct error *error;
};

static bool parse_whole(const struct parsing *parsing, int64_t most, int64_t *number)
{
    const char *value = parsing->value;
    *number = strtoll(value, NULL, DECIMAL);
    if (has_only_digits(value) && *number > 0 && *number <= most)
        return true;
    error_set(parsing->error, "it cannot be '%s'", value);
    return error_advise(parsing->error, "Give a whole number from 1 to %lld.", (long long)most);
}

static bool parse_moment(const struct parsing *parsing, int64_t *time_us)
{
    const char *value = parsing->value;
    size_t digits = strspn(value, DIGITS);
    uint64_t ago_us;
    *time_us = 0;
    if (!value[digits] && digits <= MAX_UNIX_DIGITS)
        *time_us = strtoll(value, NULL, DECIMAL) * SECOND_US;
    else if (value[digits] && quantity_parse_time(value, &ago_us))
        *time_us = parsing->question->now_us - (int64_t)ago_us;
    if (*time_us > 0)
        return true;
    error_set(parsing->error, "'%s' is not a time", value);
    return error_advise(parsing->error, "Give Unix time in seconds, or how long ago, such as 15m.");
}

static bool parse_since(const struct parsing *parsing)
{
    return parse_moment(parsing, &parsing->scope->since_us);
}

static bool parse_until(const struct parsing *parsing)
{
    return parse_moment(parsing, &parsing->scope->until_us);
}

static void add_matcher(struct scope *scope, const char *key, size_t key_bytes, const char *value)
{
    array_push(&scope->matchers, (struct store_matcher){memory_copy_start(key, key_bytes), value});
}

static bool parse_service(const struct parsing *parsing)
{
    add_matcher(parsing->scope, STORE_SERVICE_KEY, strlen(STORE_SERVICE_KEY), parsing->value);
    return true;
}

static bool parse_label(const struct parsing *parsing)
{
    const char *equals = strchr(parsing->value, '=');
    if (!equals || equals == parsing->value) {
        error_set(parsing->error, "'%s' is not a key and a value", parsing->value);
        return error_advise(parsing->error, "Give both, as in label=pod=a1.");
    }
    add_matcher(parsing->scope, parsing->value, (size_t)(equals - parsing->value), equals + 1);
    return true;
}

static bool parse_format(const struct parsing *parsing)
{
    return format_choose(parsing->value, &parsing->question->format, parsing->error);
}

static bool parse_limit(const struct parsing *parsing)
{
    int64_t limit;
    bool ok = parse_whole(parsing, INT32_MAX, &limit);
    parsing->question->limit = (size_t)limit;
    return ok;
}

static bool parse_length(const struct parsing *parsing, int64_t most_s, int64_t *length_us)
{
    int64_t seconds;
    bool ok = parse_whole(parsing, most_s, &seconds);
    *length_us = ok ? seconds * SECOND_US : 0;
    return ok;
}

static bool parse_seconds(const struct parsing *parsing)
{
    return parse_length(parsing, HTTP_MAX_SECONDS, &parsing->question->length_us);
}

static bool parse_step(const struct parsing *parsing)
{
    return parse_length(parsing, INT32_MAX, &parsing->question->step_us);
}

static bool parse_by(const struct parsing *parsing)
{
    parsing->question->split_key = *parsing->value ? parsing->value : NULL;
    return true;
}

static bool parse_switch(const struct parsing *parsing, bool *is_on)
{
    static const char *const words[] = {"1", "true", "0", "false"};
    size_t chosen = 0;
    bool ok = !*parsing->value || suggest_choose("value", parsing->value, words, LENGTH_OF(words),
                                                 &chosen, parsing->error);
    *is_on = ok && chosen < LENGTH_OF(words) / 2;
    return ok;
}

static bool parse_normalize(const struct parsing *parsing)
{
    return parse_switch(parsing, &parsing->question->normalizes);
}

static const struct parameter_row {
    const char *name;
    enum parameter_family family;
    bool (*parse)(const struct parsing *parsing);
} parameter_table[] = {
    {"service", TAKES_LABELS, parse_service},
    {"label", TAKES_LABELS, parse_label},
    {"since", TAKES_RANGE, parse_since},
    {"until", TAKES_RANGE, parse_until},
    {BEFORE_PREFIX "service", TAKES_BEFORE, parse_service},
    {BEFORE_PREFIX "label", TAKES_BEFORE, parse_label},
    {BEFORE_PREFIX "since", TAKES_BEFORE, parse_since},
    {BEFORE_PREFIX "until", TAKES_BEFORE, parse_until},
    {"normalize", TAKES_BEFORE, parse_normalize},
    {"format", TAKES_FORMAT, parse_format},
    {"limit", TAKES_FORMAT, parse_limit},
    {"seconds", TAKES_SECONDS, parse_seconds},
    {"step", TAKES_SERIES, parse_step},
    {"by", TAKES_SERIES, parse_by},
};

static bool parse_query_flag(const struct query_flag *flag, const struct parsing *parsing)
{
    if (!http_guard_check(flag, parsing->value, parsing->error))
        return false;
    bool is_on = true;
    return (flag->value_name || parse_switch(parsing, &is_on)) &&
           (!is_on || flag->parse(&parsing->question->query, parsing->value, parsing->error));
}

static bool refuse_name(const char *name, unsigned families, struct error *error)
{
    ARRAY(const char *) names = {0};
    for (size_t i = 0; i < LENGTH_OF(parameter_table); i++) {
        if (parameter_table[i].family & families)
            array_push(&names, parameter_table[i].name);
    }
    for (size_t i = 0; families & TAKES_QUERY && i < query_flag_table_length; i++) {
        if (http_guard_offers(&query_flag_table[i]))
            array_push(&names, query_flag_table[i].name);
    }
    size_t chosen;
    suggest_choose("parameter", name, names.items, names.count, &chosen, error);
    array_free(&names);
    return false;
}

static bool parse_parameter(struct question *question, struct parameter parameter,
                            unsigned families, struct error *error)
{
    bool is_before = string_starts_with(parameter.name, BEFORE_PREFIX);
    question->has_before |= is_before;
    struct parsing parsing = {question, &question->scopes[is_before ? SIDE_BEFORE : SIDE_AFTER],
                              parameter.value, error};
    for (size_t i = 0; i < LENGTH_OF(parameter_table); i++) {
        const struct parameter_row *row = &parameter_table[i];
        if (row->family & families && strcmp(parameter.name, row->name) == 0)
            return row->parse(&parsing) || error_place(error, "%s", row->name);
    }
    for (size_t i = 0; families & TAKES_QUERY && i < query_flag_table_length; i++) {
        const struct query_flag *flag = &query_flag_table[i];
        if (strcmp(parameter.name, flag->name) == 0)
            return parse_query_flag(flag, &parsing) || error_place(error, "%s", flag->name);
    }
    return refuse_name(parameter.name, families, error);
}

static void inherit(struct scope *before, const struct scope *after)
{
    if (!before->since_us && !before->until_us) {
        before->since_us = after->since_us;
        before->until_us = after->until_us;
    }
    size_t own_count = before->matchers.count;
    for (size_t i = 0; i < after->matchers.count; i++) {
        const struct store_matcher *matcher = &after->matchers.items[i];
        bool is_replaced = false;
        for (size_t own = 0; own < own_count; own++)
            is_replaced |= strcmp(before->matchers.items[own].key, matcher->key) == 0;
        if (!is_replaced)
            add_matcher(before, matcher->key, strlen(matcher->key), matcher->value);
    }
}

bool question_parse(struct question *question, struct exchange *exchange, unsigned families)
{
    *question = (struct question){.now_us = clock_unix_us()};
    for (size_t i = 0; families && i < exchange->parameters.count; i++) {
        if (!parse_parameter(question, exchange->parameters.items[i], families, &exchange->error))
            return false;
    }
    inherit(&question->scopes[SIDE_BEFORE], &question->scopes[SIDE_AFTER]);
    for (enum side side = 0; side < SIDES; side++) {
        const struct scope *scope = &question->scopes[side];
        if (scope->until_us && scope->until_us <= scope->since_us)
            return exchange_refuse(exchange, HTTP_BAD_REQUEST, "the range ends before it starts",
                                   "Make until later than since.");
    }
    return query_check(&question->query, &exchange->error);
}

void question_free(struct question *question)
{
    for (enum side side = 0; side < SIDES; side++) {
        struct scope *scope = &question->scopes[side];
        for (size_t i = 0; i < scope->matchers.count; i++)
            free((void *)scope->matchers.items[i].key);
        array_free(&scope->matchers);
    }
}

struct store_selection scope_selection(const struct scope *scope)
{
    return (struct store_selection){.from_us = scope->since_us,
                                    .to_us = scope->until_us,
                                    .matchers = scope->matchers.items,
                                    .matcher_count = scope->matchers.count};
}
