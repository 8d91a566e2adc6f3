/* Help, made from the tables of commands, flags, types and formats. */
#include "cli/commands.h"

#include <string.h>

enum { FLAG_COLUMN = 24, LIST_COLUMN = 8, SCREEN_COLUMNS = 80 };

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

void help_write_command(const struct command *command, const struct flags *flags)
{
    printf("%s.\n\nUsage: prof %s %s\n\n", command->meaning, command->name, command->usage);
    for (size_t i = 0; i < flags->list.count; i++) {
        if (flags->list.items[i].meaning)
            write_flag(&flags->list.items[i]);
    }
    putchar('\n');
    int column = 0;
    for (size_t i = 0; flag_named(flags, "type") && i < TYPE_COUNT; i++)
        column = write_choice(column, "Types:", type_table[i].name, i + 1 == TYPE_COUNT);
    const struct flag *format = flag_named(flags, "format");
    for (size_t i = 0; format && format->row == format_table && i < format_table_length; i++)
        column =
            write_choice(column, "Formats:", format_table[i].name, i + 1 == format_table_length);
    printf("Example: %s\n", command->example);
}
