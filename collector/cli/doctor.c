/* `prof doctor`: what would make a profile empty or poor, and the fix for each. */
#include "doctor/doctor.h"

#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "formats/json_parts.h"
#include "formats/table.h"
#include "ingest/lookup.h"
#include "ingest/program.h"

enum { LEVEL_COLUMNS = 9, STATUS_PROBLEM = 1 };

static const struct {
    const char *name;
    const char *style;
} levels[] = {[CHECK_OK] = {"ok", STYLE_DIM},
              [CHECK_NOTE] = {"note", STYLE_PLAIN},
              [CHECK_WARNING] = {"warning", STYLE_YELLOW},
              [CHECK_PROBLEM] = {"problem", STYLE_BOLD STYLE_YELLOW}};

static bool is_on_path(const char *name)
{
    char *path = program_find(name);
    free(path);
    return path != NULL;
}

/* A bare word is a pid, a process with the shim, a command, or any process, in that order. */
static enum lookup_result find_process(const struct options *options, const char *directory,
                                       struct procfs_process *process, struct error *error)
{
    const char *word = options->operands.items[0];
    if (options->operands.count > 1 || options->operands_follow_dashes || strchr(word, '/'))
        return LOOKUP_NONE;
    if (!*word || lookup_is_pid(word))
        return lookup_process(word, directory, process, error) ? LOOKUP_FOUND : LOOKUP_FAILED;
    enum lookup_result result = lookup_with_shim(word, directory, process, error);
    return result != LOOKUP_NONE || is_on_path(word) ? result : lookup_any(word, process, error);
}

static bool check_operand(struct checkup *checkup, const struct options *options,
                          struct error *error)
{
    struct procfs_process process;
    enum lookup_result result = find_process(options, checkup->settings.directory, &process, error);
    if (result == LOOKUP_FOUND)
        doctor_check_process(checkup, &process, options->settings.show_secrets);
    else if (result == LOOKUP_NONE)
        doctor_check_command(checkup, options->operands.items[0]);
    return result != LOOKUP_FAILED;
}

static void write_json(const struct checkup *checkup)
{
    json_t *root = json_document_new();
    put_number(root, "problem_count", (int64_t)checkup_count(checkup, CHECK_PROBLEM));
    json_t *warnings = put_array(root, "warnings");
    json_t *passed = put_array(root, "passed");
    for (size_t i = 0; i < checkup->checks.count; i++) {
        const struct check *check = &checkup->checks.items[i];
        json_t *object = append_object(check->level == CHECK_OK ? passed : warnings);
        put_string(object, "code", check->code);
        put_string(object, "level", levels[check->level].name);
        put_string(object, "cause", check->cause);
        put_string(object, "next_step", check->next_step);
    }
    json_document_finish(root, stdout);
}

static void write_verdict(const struct checkup *checkup, bool has_operand)
{
    size_t problems = checkup_count(checkup, CHECK_PROBLEM);
    size_t warnings = checkup_count(checkup, CHECK_WARNING);
    if (problems)
        printf("\n%zu problem%s would leave the profile empty.\n", problems,
               units_plural((double)problems));
    else if (warnings)
        printf("\nProfiling will work, with %zu warning%s.\n", warnings,
               units_plural((double)warnings));
    else
        puts("\nNothing is in the way.");
    if (!has_operand)
        puts("To check a program too: prof doctor PID, or prof doctor COMMAND");
}

/* The worst come last, next to the prompt. What passed before `first_shown` is left out. */
static void write_text(const struct checkup *checkup, size_t first_shown)
{
    bool has_colour = terminal_has_colour(STDOUT_FILENO);
    for (enum check_level level = CHECK_OK; level <= CHECK_PROBLEM; level++) {
        for (size_t i = level == CHECK_OK ? first_shown : 0; i < checkup->checks.count; i++) {
            const struct check *check = &checkup->checks.items[i];
            if (check->level != level)
                continue;
            printf("%s%-*s%s%s\n", has_colour ? levels[level].style : "", LEVEL_COLUMNS,
                   levels[level].name, has_colour ? STYLE_PLAIN : "", check->cause);
            if (*check->next_step)
                printf("%*s%s\n", LEVEL_COLUMNS, "", check->next_step);
        }
    }
}

int doctor_run(const struct options *options)
{
    struct checkup checkup = {0};
    struct error error;
    bool has_operand = options->operands.count > 0;
    doctor_check_settings(&checkup);
    doctor_check_machine(&checkup);
    size_t machine_count = checkup.checks.count;
    bool ok = !has_operand || check_operand(&checkup, options, &error);
    if (ok && options_want_json(options)) {
        write_json(&checkup);
    } else if (ok) {
        write_text(&checkup, has_operand ? machine_count : 0);
        write_verdict(&checkup, has_operand);
    }
    int status = checkup_count(&checkup, CHECK_PROBLEM) ? STATUS_PROBLEM : 0;
    checkup_free(&checkup);
    ok = ok && output_flush(stdout, "the output", &error);
    return ok ? status : terminal_fail(&error, STATUS_ERROR);
}
