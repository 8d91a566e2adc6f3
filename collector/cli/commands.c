#include "cli/commands.h"

const struct command command_table[] = {
    {.name = "record",
     .usage = "[FLAGS] -- COMMAND...",
     .meaning = "Run a command and its children, and say where time and memory went",
     .example = "prof record -- ./server --port 8080",
     .missing_operand = "no command to run",
     .add_flags = {flags_add_settings, flags_add_common},
     .run = record_run,
     .runs_command = true},
    {.name = "report",
     .usage = "FILE... [FLAGS]",
     .meaning = "Read recordings, as text or in another format",
     .example = "prof report server-4120.prof --type alloc -o alloc.svg",
     .missing_operand = "no recording to read",
     .add_flags = {flags_add_query, flags_add_format, flags_add_output, flags_add_common},
     .run = report_run},
    {.name = "view",
     .usage = "FILE... [FLAGS]",
     .meaning = "Open the flame graphs in a browser, or print the page's path",
     .example = "prof view server-4120.prof",
     .missing_operand = "no recording to view",
     .add_flags = {flags_add_query, flags_add_output, flags_add_common},
     .run = view_run},
};

const size_t command_table_length = LENGTH_OF(command_table);
