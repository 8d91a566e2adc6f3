#include "cli/options.h"

#include <string.h>

#include "base/memory.h"
#include "base/suggest.h"

static const struct flag *find_flag(const struct flags *flags, const char *argument)
{
    size_t length = strcspn(argument + 2, "=");
    for (size_t i = 0; i < flags->list.count; i++) {
        const struct flag *flag = &flags->list.items[i];
        if (argument[1] == '-'
                ? strlen(flag->name) == length && strncmp(flag->name, argument + 2, length) == 0
                : argument[1] == flag->letter && (!argument[2] || flag->value_name))
            return flag;
    }
    return NULL;
}

static bool refuse_unknown(const struct flags *flags, const char *argument, struct error *error)
{
    const char **names = memory_zeroed(flags->list.count, sizeof *names);
    for (size_t i = 0; i < flags->list.count; i++)
        names[i] = flags->list.items[i].name;
    char *typed = memory_copy_start(argument, strcspn(argument, "="));
    const char *nearest = suggest_nearest(typed + strspn(typed, "-"), names, flags->list.count);
    error_set(error, "there is no flag %s", typed);
    if (nearest)
        error_advise(error, "Did you mean --%s?", nearest);
    free(typed);
    free(names);
    return false;
}

/* Reads the flag at **next, and moves on past its value if that is a separate argument. */
static bool parse_flag(struct options *options, const struct flags *flags, char ***next,
                       struct error *error)
{
    const char *argument = **next;
    const struct flag *flag = find_flag(flags, argument);
    if (!flag)
        return refuse_unknown(flags, argument, error);
    const char *value = argument[2] ? argument + 2 : NULL;
    if (argument[1] == '-')
        value = strchr(argument, '=') ? strchr(argument, '=') + 1 : NULL;
    if (value && !flag->value_name)
        return error_set(error, "--%s takes no value", flag->name);
    if (!value && flag->value_name) {
        if (!(*next)[1] || strcmp((*next)[1], "--") == 0)
            return error_set(error, "%s needs a value, %s", argument, flag->value_name);
        value = *++*next;
    }
    return flag->apply(flag, value ? value : "1", options, error);
}

bool options_parse(struct options *options, const struct flags *flags, char **arguments,
                   bool stops_at_operand, struct error *error)
{
    bool takes_flags = true;
    for (char **next = arguments; *next && !options->wants_help; next++) {
        if (takes_flags && strcmp(*next, "--") == 0) {
            takes_flags = false;
            options->operands_follow_dashes = !options->operands.count;
        } else if (takes_flags && (*next)[0] == '-' && (*next)[1]) {
            if (!parse_flag(options, flags, &next, error))
                return false;
        } else {
            array_push(&options->operands, *next);
            takes_flags &= !stops_at_operand;
        }
    }
    array_push(&options->operands, NULL);
    options->operands.count--;
    return query_check(&options->query, error);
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

bool options_want_json(const struct options *options)
{
    return options->format == format_named("json");
}
