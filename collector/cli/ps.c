/* `prof ps`: the processes that can be attached to. */
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "formats/json_parts.h"
#include "formats/table.h"
#include "ingest/attachables.h"
#include "ingest/diagnosis.h"

enum { COLUMNS_BEFORE_COMMAND = 48, MIN_COMMAND_CHARACTERS = 30 };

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

static void append_attachable(json_t *array, const struct procfs_process *process,
                              bool show_secrets)
{
    struct text user = {0};
    struct text command = {0};
    procfs_add_user(&user, process->uid);
    procfs_add_command(&command, process, show_secrets);
    json_t *object = append_object(array);
    put_number(object, "pid", process->pid);
    put_number(object, "parent_pid", process->parent_pid);
    put_clean(object, "name", process->name);
    put_number(object, "uid", process->uid);
    put_clean(object, "user", text_string(&user));
    put_number(object, "uptime_us", process->age_us);
    put_number(object, "resident_bytes", process->resident_bytes);
    put(object, "stopped", json_boolean(process->is_stopped));
    put_clean(object, "command", text_string(&command));
    put_number(object, "own_pid", process->identity.own_pid);
    put_number(object, "pid_namespace", process->identity.pid_namespace);
    put(object, "in_sight", json_boolean(!process->is_out_of_sight));
    text_free(&user);
    text_free(&command);
}

static void write_json(const struct listing *listing)
{
    json_t *root = json_document_new();
    json_t *warnings = put_array(root, "warnings");
    if (listing->warning_code) {
        json_t *warning = append_object(warnings);
        put_string(warning, "code", listing->warning_code);
        put_clean(warning, "cause", listing->warning.cause);
        put_clean(warning, "next_step", listing->warning.next_step);
    }
    json_t *processes = put_array(root, "processes");
    for (size_t i = 0; i < listing->found.list.count; i++)
        append_attachable(processes, &listing->found.list.items[i], listing->show_secrets);
    json_document_finish(root, stdout);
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
    size_t columns = terminal_columns(STDOUT_FILENO);
    size_t room = columns > COLUMNS_BEFORE_COMMAND + MIN_COMMAND_CHARACTERS
                      ? columns - COLUMNS_BEFORE_COMMAND
                      : MIN_COMMAND_CHARACTERS;
    struct table table = {.column_count = LENGTH_OF(headings)};
    for (size_t i = 0; i < LENGTH_OF(headings); i++)
        table_add(&table, headings[i]);
    for (size_t i = 0; i < listing->found.list.count; i++)
        add_row(&table, &listing->found.list.items[i], listing->show_secrets,
                columns ? room : SIZE_MAX);
    table_finish(&table, stdout, terminal_has_colour(STDOUT_FILENO));
}

int ps_run(const struct options *options)
{
    struct listing listing = {.show_secrets = options->settings.show_secrets};
    if (!attachables_list(&listing.found, options->settings.directory, &listing.warning))
        listing.warning_code = "unfit-folder";
    else if (!listing.found.list.count)
        warn_of_none(&listing);
    if (options_want_json(options))
        write_json(&listing);
    else
        write_text(&listing);
    array_free(&listing.found.list);
    struct error error;
    return output_flush(stdout, "the output", &error) ? 0 : terminal_fail(&error, STATUS_ERROR);
}
