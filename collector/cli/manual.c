/* The man pages, made from the tables of commands, flags and settings. */
#include "cli/help.h"

static void write_text(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\\' ? "\\e"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                                             : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*text);
    }
}

static void write_line(const char *request, const char *text)
{
    fputs(request, stdout);
    write_text(text);
    putchar('\n');
}

static void write_item(const char *prefix, const char *name, const char *value_name,
                       const char *meaning, const char *fallback)
{
    fputs(".TP\n\\fB", stdout);
    write_text(prefix);
    write_text(name);
    fputs("\\fR", stdout);
    write_line(value_name ? " " : "", value_name ? value_name : "");
    write_line("", meaning);
    if (!fallback)
        return;
    fputs("(default ", stdout);
    write_text(fallback);
    puts(")");
}

static void write_head(const char *command, const char *meaning, const char *usage)
{
    printf(".TH PROF%s%s 1 \"\" \"prof " PROF_VERSION "\"\n.SH NAME\nprof%s%s \\- ",
           *command ? "\\-" : "", command, *command ? "\\-" : "", command);
    write_line("", meaning);
    printf(".SH SYNOPSIS\n.B prof %s\n", command);
    write_line("", usage);
}

static void write_overview(void)
{
    write_head("", "CPU, wall-time and allocation profiles of a Linux program", "COMMAND [FLAGS]");
    write_line(".br\n", "LD_PRELOAD=libprof.so PROGRAM");
    puts(".SH COMMANDS");
    for (size_t i = 0; i < command_table_length; i++)
        write_item("prof-", command_table[i].name, "(1)", command_table[i].meaning, NULL);
    puts(".SH ENVIRONMENT");
    for (size_t i = 0; i < settings_table_length; i++)
        write_item("", settings_table[i].variable, NULL, settings_table[i].meaning,
                   settings_table[i].fallback);
    write_line(".SH EXIT STATUS\n",
               "prof record exits as its command did, or with 125 for a failure of its own. The "
               "others exit with 0, 1 for a gate that failed, or 2 for an error.");
    write_line(".SH SEE ALSO\n",
               "The manual is in share/doc/prof, under the folder that prof is installed in.");
}

static void write_command(const struct command *command)
{
    struct flags flags = command_flags(command);
    write_head(command->name, command->meaning, command->usage);
    puts(".SH OPTIONS");
    for (size_t i = 0; i < flags.list.count; i++) {
        const struct flag *flag = &flags.list.items[i];
        char prefix[] = {'-', flag->letter, ',', ' ', '-', '-', '\0'};
        if (flag->meaning)
            write_item(flag->letter ? prefix : "--", flag->name, flag->value_name, flag->meaning,
                       flag->fallback);
    }
    write_line(".SH EXAMPLE\n", command->example);
    puts(".SH SEE ALSO\n.BR prof (1)");
    array_free(&flags.list);
}

void manual_write(const struct command *command)
{
    if (command)
        write_command(command);
    else
        write_overview();
}
