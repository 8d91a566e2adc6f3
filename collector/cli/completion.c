/* What a shell can complete a word with, made from the tables of commands, flags and formats. */
#include "base/strings.h"
#include "cli/help.h"

#include <string.h>

static void offer(const char *typed, const char *prefix, const char *word, const char *meaning)
{
    struct text whole = {0};
    text_format(&whole, "%s%s", prefix, word);
    if (string_starts_with(text_string(&whole), typed))
        printf("%s\t%s\n", text_string(&whole), meaning);
    text_free(&whole);
}

static void offer_values(const struct flag *flag, const char *typed)
{
    static const struct {
        const char *flag;
        const char *words[7];
    } lists[] = {
        {"format", {"text", "json"}},
        {"group-by", {"process", "thread", "span", "binary", "file", "package"}},
        {"mode", {"record", "standby", "manual", "spans"}},
        {"heap", {"auto", "exact", "off"}},
        {"exit-scan", {"auto", "always", "never"}},
        {"fail-on", {"lost", "growing"}},
    };
    for (size_t i = 0; strcmp(flag->name, "type") == 0 && i < TYPE_COUNT; i++)
        offer(typed, "", type_table[i].name, type_table[i].meaning);
    for (size_t i = 0; strcmp(flag->name, "preset") == 0 && i < PRESETS; i++)
        offer(typed, "", preset_names[i], "");
    for (size_t i = 0; flag->row == format_table && i < format_table_length; i++)
        offer(typed, "", format_table[i].name, format_table[i].meaning);
    for (size_t i = 0; flag->row != format_table && i < LENGTH_OF(lists); i++) {
        for (const char *const *word = lists[i].words;
             *word && strcmp(flag->name, lists[i].flag) == 0; word++)
            offer(typed, "", *word, "");
    }
}

static void offer_for_command(const struct command *command, const char *previous,
                              const char *typed)
{
    struct flags flags = command_flags(command);
    for (size_t i = 0; i < flags.list.count; i++) {
        const struct flag *flag = &flags.list.items[i];
        if (flag->meaning && *typed == '-')
            offer(typed, "--", flag->name, flag->meaning);
        else if (string_starts_with(previous, "--") && strcmp(previous + 2, flag->name) == 0)
            offer_values(flag, typed);
    }
    array_free(&flags.list);
}

void completion_write(char *const *words, size_t count)
{
    const char *typed = count ? words[count - 1] : "";
    for (size_t i = 0; count <= 1 && i < command_table_length; i++)
        offer(typed, "", command_table[i].name, command_table[i].meaning);
    for (size_t i = 1; i + 1 < count; i++) {
        if (strcmp(words[i], "--") == 0)
            return;
    }
    if (count > 1 && command_named(words[0]))
        offer_for_command(command_named(words[0]), words[count - 2], typed);
}
