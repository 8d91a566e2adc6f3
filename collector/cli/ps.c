/* `prof ps`: the processes that can be attached to. */
#include <jansson.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "formats/table.h"
#include "ingest/attachables.h"
#include "ingest/diagnosis.h"

enum { SCHEMA = 1, INDENT = 2, COLUMNS_BEFORE_COMMAND = 48, MIN_COMMAND_CHARACTERS = 30 };

struct listing {
    struct attachables found;
    const char *warning_code; /* NULL if there is none. */
    struct error warning;
    bool show_secrets;
};

static void warn_of_none(struct listing *listing)
{
    struct text settings = {0};
    listing->warning_code = "no-processes";
    if (diagnosis_add_standby_settings(&settings, NULL, &listing->warning)) {
        error_set(&listing->warning, "no process can be attached to");
        error_advise(&listing->warning, "Start one with: %s COMMAND...", text_string(&settings));
    }
    text_free(&settings);
}

static json_t *json_clean(const char *raw)
{
    struct text clean = {0};
    text_add_clean(&clean, raw, strlen(raw));
    json_t *string = json_string(text_string(&clean));
    text_free(&clean);
    return string;
}

static json_t *json_of_process(const struct procfs_process *process, bool show_secrets)
{
    struct text user = {0};
    struct text command = {0};
    procfs_add_user(&user, process->uid);
    procfs_add_command(&command, process, show_secrets);
    json_t *object = json_pack(
        "{si si so sI ss sI sI sb ss si sI sb}", "pid", process->pid, "parent_pid",
        process->parent_pid, "name", json_clean(process->name), "uid", (json_int_t)process->uid,
        "user", text_string(&user), "uptime_us", (json_int_t)process->age_us, "resident_bytes",
        (json_int_t)process->resident_bytes, "stopped", process->is_stopped, "command",
        text_string(&command), "own_pid", process->identity.own_pid, "pid_namespace",
        (json_int_t)process->identity.pid_namespace, "in_sight", !process->is_out_of_sight);
    text_free(&user);
    text_free(&command);
    return memory_checked(object);
}

static void write_json(const struct listing *listing)
{
    json_t *processes = json_array();
    json_t *warnings = json_array();
    for (size_t i = 0; i < listing->found.list.count; i++)
        json_array_append_new(
            processes, json_of_process(&listing->found.list.items[i], listing->show_secrets));
    if (listing->warning_code)
        json_array_append_new(warnings,
                              json_pack("{ss so so}", "code", listing->warning_code, "cause",
                                        json_clean(listing->warning.cause), "next_step",
                                        json_clean(listing->warning.next_step)));
    json_t *root = memory_checked(
        json_pack("{si so so}", "schema", SCHEMA, "warnings", warnings, "processes", processes));
    json_dumpf(root, stdout, JSON_INDENT(INDENT));
    putchar('\n');
    json_decref(root);
}

static void add_row(struct table *table, const struct procfs_process *process, bool show_secrets,
                    size_t max_characters)
{
    procfs_add_pid(table_cell(table), process);
    text_format(table_cell(table), "%d", process->parent_pid);
    procfs_add_user(table_cell(table), process->uid);
    table_add(table, units_time(process->age_us).text);
    table_add(table, units_size(process->resident_bytes).text);
    struct text command = {0};
    text_add(&command, process->is_stopped ? "(stopped) " : "");
    procfs_add_command(&command, process, show_secrets);
    text_add_cut(table_cell(table), text_string(&command), max_characters);
    text_free(&command);
}

static void write_text(const struct listing *listing)
{
    static const char *const headings[] = {"PID", "PARENT", "USER", "UP", "RSS", "COMMAND"};
    if (listing->warning_code)
        terminal_fail(&listing->warning, 0);
    if (!listing->found.list.count)
        return;
    struct report screen = {0};
    terminal_fit_report(&screen, STDOUT_FILENO);
    size_t room = screen.columns > COLUMNS_BEFORE_COMMAND + MIN_COMMAND_CHARACTERS
                      ? screen.columns - COLUMNS_BEFORE_COMMAND
                      : MIN_COMMAND_CHARACTERS;
    struct table table = {.column_count = LENGTH_OF(headings)};
    for (size_t i = 0; i < LENGTH_OF(headings); i++)
        table_add(&table, headings[i]);
    for (size_t i = 0; i < listing->found.list.count; i++)
        add_row(&table, &listing->found.list.items[i], listing->show_secrets,
                screen.columns ? room : SIZE_MAX);
    table_finish(&table, stdout, screen.colour);
}

int ps_run(const struct options *options)
{
    struct listing listing = {.show_secrets = options->show_secrets};
    if (!attachables_list(&listing.found, options->settings.directory, &listing.warning))
        listing.warning_code = "unfit-folder";
    else if (!listing.found.list.count)
        warn_of_none(&listing);
    if (options->format == format_named("json"))
        write_json(&listing);
    else
        write_text(&listing);
    array_free(&listing.found.list);
    struct error error;
    return output_flush(stdout, "the output", &error) ? 0 : terminal_fail(&error, STATUS_ERROR);
}
