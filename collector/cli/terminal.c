#include "cli/terminal.h"

#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/memory.h"

void terminal_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *raw = memory_format_list(format, arguments);
    va_end(arguments);
    char *line = string_cleaned(raw);
    fprintf(stderr, "%s\n", line);
    free(line);
    free(raw);
}

int terminal_fail(const struct error *error, int status)
{
    terminal_say("prof: %s", error->cause);
    if (*error->next_step)
        terminal_say("%s", error->next_step);
    return status;
}

void terminal_say_warnings(const struct report *report)
{
    const struct warning *warning;
    for (size_t next = 0;
         (warning = findings_next_warning(report->findings, 1U << report->query->type, &next));)
        terminal_say("prof: %s %s", warning->cause, warning->next_step);
}

bool terminal_is_capable(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && kind && *kind && strcmp(kind, "dumb") != 0;
}

bool terminal_has_colour(int descriptor)
{
    const char *no_colour = getenv("NO_COLOR");
    return terminal_is_capable(descriptor) && !(no_colour && *no_colour);
}

size_t terminal_columns(int descriptor)
{
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void terminal_fit_report(struct report *report, int descriptor)
{
    report->colour = terminal_has_colour(descriptor);
    report->columns = terminal_columns(descriptor);
}
