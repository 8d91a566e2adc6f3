/* Help, made from the tables of commands, flags, types and formats. */
#include "cli/help.h"
#include "base/memory.h"
#include "cli/flags.h"

#include <string.h>

enum { FLAG_COLUMN = 24, LIST_COLUMN = 8, SCREEN_COLUMNS = 80, MOST_FLAG_ROWS = 13 };
/* With more rows, a help fits the screen only without the empty line under them. */
enum { MOST_SPACED_ROWS = 16 };

/* A family of flags that a long help only names, and that has a help of its own. */
static const struct topic {
    const char *name;
    const char *title;
    const char *member; /* A flag that a command has only with the whole family. */
    void (*add_flags)(struct flags *flags);
} topics[] = {{"queries", "Queries:", "focus", flags_add_query},
              {"settings", "Also:", "debug", flags_add_settings},
              {"running", "More:", "on-port", flags_add_running},
              {"pushing", "More:", "push-tenant", flags_add_pushing}};

void help_write_overview(void)
{
    puts("prof: CPU, wall-time and allocation profiles of a Linux program, with no rebuild\n\n"
         "Usage: prof COMMAND [FLAGS]\n");
    for (size_t i = 0; i < command_table_length; i++)
        printf("  %-8s%s\n", command_table[i].name, command_table[i].meaning);
    printf("\nExample: %s\n\n`prof COMMAND --help` lists its flags; `prof --version` gives the "
           "version.\n",
           command_table[0].example);
}

static void write_flag(const struct flag *flag)
{
    int width = flag->letter ? printf("  -%c, --%s", flag->letter, flag->name)
                             : printf("      --%s", flag->name);
    if (flag->value_name)
        width += printf(" %s", flag->value_name);
    width += printf("%*s%s", width < FLAG_COLUMN ? FLAG_COLUMN - width : 1, "", flag->meaning);
    if (flag->fallback) {
        if ((size_t)width + strlen(" (default )") + strlen(flag->fallback) > SCREEN_COLUMNS)
            printf("\n%*s", FLAG_COLUMN - 1, "");
        printf(" (default %s)", flag->fallback);
    }
    putchar('\n');
}

static const struct flag *flag_named(const struct flags *flags, const char *name)
{
    for (size_t i = 0; i < flags->list.count; i++) {
        if (strcmp(flags->list.items[i].name, name) == 0)
            return &flags->list.items[i];
    }
    return NULL;
}

/* Gives the column that it ends in; 0 after the last of a list. */
static int write_choice(int column, const char *title, const char *name, bool is_last)
{
    if (!column)
        column = printf("%-*s", LIST_COLUMN, title);
    else if ((size_t)column + strlen(name) + strlen(" ,") > SCREEN_COLUMNS)
        column = printf("\n%*s", LIST_COLUMN, "") - 1;
    column += printf(" %s%s", name, is_last ? "\n" : ",");
    return is_last ? 0 : column;
}

static void write_types(void)
{
    int column = 0;
    for (size_t i = 0; i < TYPE_COUNT; i++)
        column = write_choice(column, "Types:", type_table[i].name, i + 1 == TYPE_COUNT);
}

/* The commonest flags of a family come first in it, and always have their rows. */
static bool is_only_named(const struct flags *family, const struct flag *flag)
{
    enum { COMMON_FLAGS = 3 };
    const struct flag *member = flag_named(family, flag->name);
    return member && member->row == flag->row && member - family->list.items >= COMMON_FLAGS;
}

static void write_names(const struct topic *topic, const struct flags *family,
                        const struct flags *flags)
{
    int column = 0;
    for (size_t i = 0; i < flags->list.count; i++) {
        if (!flags->list.items[i].meaning || !is_only_named(family, &flags->list.items[i]))
            continue;
        char *name = memory_format("--%s", flags->list.items[i].name);
        column = write_choice(column, topic->title, name, false);
        free(name);
    }
    char *pointer = memory_format("in `prof help %s`", topic->name);
    write_choice(column, topic->title, pointer, true);
    free(pointer);
}

void help_write_command(const struct command *command, const struct flags *flags)
{
    struct flags families[LENGTH_OF(topics)] = {0};
    for (size_t i = 0; i < LENGTH_OF(topics); i++) {
        if (flags->list.count > MOST_FLAG_ROWS && flag_named(flags, topics[i].member))
            topics[i].add_flags(&families[i]);
    }

    printf("%s.\n\nUsage: prof %s %s\n\n", command->meaning, command->name, command->usage);
    size_t row_count = 0;
    for (size_t i = 0; i < flags->list.count; i++) {
        bool has_row = flags->list.items[i].meaning;
        for (size_t topic = 0; topic < LENGTH_OF(topics); topic++)
            has_row &= !is_only_named(&families[topic], &flags->list.items[i]);
        if (has_row)
            write_flag(&flags->list.items[i]);
        row_count += has_row;
    }
    if (row_count <= MOST_SPACED_ROWS)
        putchar('\n');
    for (size_t i = 0; i < LENGTH_OF(topics); i++) {
        if (families[i].list.count)
            write_names(&topics[i], &families[i], flags);
        array_free(&families[i].list);
    }
    if (flag_named(flags, "type") && !flag_named(flags, "focus"))
        write_types();
    int column = 0;
    const struct flag *format = flag_named(flags, "format");
    for (size_t i = 0; format && format->row == format_table && i < format_table_length; i++)
        column =
            write_choice(column, "Formats:", format_table[i].name, i + 1 == format_table_length);
    printf("Example: %s\n", command->example);
}

bool help_write_topic(const char *name)
{
    struct flags family = {0};
    for (size_t i = 0; i < LENGTH_OF(topics); i++) {
        if (strcmp(name, topics[i].name) == 0)
            topics[i].add_flags(&family);
    }
    for (size_t i = 0; i < family.list.count; i++) {
        if (family.list.items[i].meaning)
            write_flag(&family.list.items[i]);
    }
    if (flag_named(&family, "type"))
        write_types();
    bool is_topic = family.list.count;
    array_free(&family.list);
    return is_topic;
}
