#include "cli/flag.h"

#include <string.h>

#include "base/memory.h"
#include "base/suggest.h"

bool flag_refuse(const struct flag *flag, const char *value, const char *wanted,
                 struct error *error)
{
    error_set(error, "--%s cannot be '%s'", flag->name, value);
    return error_advise(error, "Give %s.", wanted);
}

static void *field_of(const struct flag *flag, struct options *options)
{
    return (char *)options + *(const size_t *)flag->row;
}

bool flag_apply_text(const struct flag *flag, const char *value, struct options *options,
                     struct error *error)
{
    *(const char **)field_of(flag, options) = value;
    return value[strspn(value, " \t\n")] ||
           error_set(error, "--%s needs a value, %s", flag->name, flag->value_name);
}

bool flag_apply_time(const struct flag *flag, const char *value, struct options *options,
                     struct error *error)
{
    uint64_t duration_us;
    if (quantity_parse_time(value, &duration_us) && duration_us) {
        *(int64_t *)field_of(flag, options) = (int64_t)duration_us;
        return true;
    }
    return flag_refuse(flag, value, "a time above 0, such as 500ms, 30s or 2m", error);
}

bool flag_apply_switch(const struct flag *flag, const char *value, struct options *options,
                       struct error *error)
{
    (void)value;
    (void)error;
    *(bool *)field_of(flag, options) = true;
    return true;
}

void flags_add_some(struct flags *flags, void (*add_family)(struct flags *flags),
                    const char *const *names)
{
    struct flags family = {0};
    add_family(&family);
    for (; *names; names++) {
        for (size_t i = 0; i < family.list.count; i++) {
            if (strcmp(family.list.items[i].name, *names) == 0)
                array_push(&flags->list, family.list.items[i]);
        }
    }
    array_free(&family.list);
}

void flags_add_table(struct flags *flags, const struct flag *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        array_push(&flags->list, table[i]);
}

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
