#include "cli/commands.h"

#include "cli/flags.h"

#include <string.h>

const struct command command_table[] = {
    {.name = "record",
     .usage = "[FLAGS] -- COMMAND...",
     .meaning = "Run a command and its children, and say where time and memory went",
     .example = "prof record -- ./server --port 8080",
     .missing_operand = "no command to run",
     .add_flags = {flags_add_settings, flags_add_running, flags_add_json, flags_add_page,
                   flags_add_symbols, flags_add_common},
     .run = record_run,
     .reads_settings = true,
     .runs_command = true},
    {.name = "attach",
     .usage = "PID|NAME [FLAGS]",
     .meaning = "Record a running process and its descendants, until Ctrl-C",
     .example = "prof attach nginx --duration 30s",
     .missing_operand = "no process to attach to",
     .add_flags = {flags_add_duration, flags_add_attach, flags_add_results, flags_add_json,
                   flags_add_page, flags_add_symbols, flags_add_common},
     .run = attach_run,
     .operand_limit = OPERANDS_ONE,
     .reads_settings = true},
    {.name = "ps",
     .usage = "[FLAGS]",
     .meaning = "List the processes that can be attached to",
     .example = "prof ps --format json",
     .add_flags = {flags_add_text_or_json, flags_add_ps, flags_add_common},
     .run = ps_run,
     .operand_limit = OPERANDS_NONE,
     .reads_settings = true},
    {.name = "top",
     .usage = "PID|NAME [FLAGS]",
     .meaning = "Watch a running process's costliest functions, live",
     .example = "prof top nginx",
     .missing_operand = "no process to watch",
     .add_flags = {flags_add_duration, flags_add_top, flags_add_text_or_json, flags_add_symbols,
                   flags_add_common},
     .run = top_run,
     .operand_limit = OPERANDS_ONE,
     .reads_settings = true},
    {.name = "leaks",
     .usage = "FILE... | --pid PID|NAME [--duration T] | -- COMMAND...",
     .meaning = "Say which call sites lose memory, which grow, and which are steady",
     .example = "prof leaks --fail-on lost -- ./tests",
     .add_flags = {flags_add_pid, flags_add_duration, flags_add_leaks, flags_add_symbols,
                   flags_add_common},
     .run = leaks_run,
     .reads_settings = true},
    {.name = "report",
     .usage = "FILE... [FLAGS]",
     .meaning = "Read recordings, as text or in another format",
     .example = "prof report server-4120.prof --type alloc -o alloc.svg",
     .missing_operand = "no recording to read",
     .add_flags = {flags_add_query, flags_add_store, flags_add_format, flags_add_output,
                   flags_add_page, flags_add_symbols, flags_add_common},
     .run = report_run},
    {.name = "view",
     .usage = "FILE... [FLAGS]",
     .meaning = "Open the flame graphs in a browser, or print the page's path",
     .example = "prof view server-4120.prof",
     .missing_operand = "no recording to view",
     .add_flags = {flags_add_query, flags_add_store, flags_add_output, flags_add_json,
                   flags_add_page, flags_add_symbols, flags_add_common},
     .run = view_run},
    {.name = "diff",
     .usage = "BEFORE AFTER [FLAGS]",
     .meaning = "Compare two profiles, function by function",
     .example = "prof diff before.prof after.prof -o diff.html",
     .missing_operand = "two profiles are needed: before and after",
     .add_flags = {flags_add_query, flags_add_store, flags_add_diff, flags_add_symbols,
                   flags_add_common},
     .run = diff_run,
     .operand_limit = OPERANDS_TWO},
    {.name = "compare",
     .usage = "'COMMAND A' 'COMMAND B' [FLAGS]",
     .meaning = "Run two commands in turn, and say what really changed",
     .example = "prof compare --fail-above 3% './old input' './new input'",
     .missing_operand = "two commands are needed, each in quotes: before and after",
     .add_flags = {flags_add_compare, flags_add_query, flags_add_symbols, flags_add_common},
     .run = compare_run,
     .operand_limit = OPERANDS_TWO,
     .reads_settings = true},
    {.name = "serve",
     .usage = "[FLAGS]",
     .meaning = "Profile every preloaded program continuously, into a store",
     .example = "prof serve --keep 30d --max-size 10G",
     .add_flags = {flags_add_serve, flags_add_http, flags_add_pushing, flags_add_text_or_json,
                   flags_add_symbols, flags_add_common},
     .run = serve_run,
     .operand_limit = OPERANDS_NONE,
     .reads_settings = true},
    {.name = "doctor",
     .usage = "[PID | NAME | -- COMMAND...] [FLAGS]",
     .meaning = "Say why a profile is or would be empty or poor, and what to do",
     .example = "prof doctor ./server",
     .add_flags = {flags_add_text_or_json, flags_add_doctor, flags_add_symbols, flags_add_common},
     .run = doctor_run},
};

const size_t command_table_length = LENGTH_OF(command_table);

const struct command *command_named(const char *name)
{
    for (size_t i = 0; i < command_table_length; i++) {
        if (strcmp(name, command_table[i].name) == 0)
            return &command_table[i];
    }
    return NULL;
}

struct flags command_flags(const struct command *command)
{
    struct flags flags = {0};
    for (size_t i = 0; i < MAX_FLAG_FAMILIES && command->add_flags[i]; i++)
        command->add_flags[i](&flags);
    return flags;
}
