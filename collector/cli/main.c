#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/store_query.h"
#include "cli/terminal.h"

static int failure_status = STATUS_ERROR;

static void die_of_exhaustion(void)
{
    fputs("prof: out of memory\nFree some, raise `ulimit -v`, or record a shorter run.\n", stderr);
    _exit(failure_status);
}

/* Otherwise a file that we open could become stderr. A command that we run still finds it closed.
 */
static void occupy_standard_descriptors(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

/* A bad variable must not stop the program, as a bad flag does. */
static void read_settings_from_environment(struct settings *settings)
{
    settings_set_defaults(settings);
    for (size_t i = 0; i < settings_table_length; i++) {
        const struct setting *setting = &settings_table[i];
        const char *value = getenv(setting->variable);
        if (!value || !*value || setting->parse(settings, value))
            continue;
        terminal_say("prof: ignoring %s=%s: expected %s", setting->variable, value,
                     setting->expected);
        unsetenv(setting->variable);
    }
}

static bool check_operands(const struct command *command, const struct options *options,
                           struct error *error)
{
    size_t most =
        command->operand_limit == OPERANDS_TWO ? 2 : command->operand_limit == OPERANDS_ONE;
    if (command->operand_limit != OPERANDS_ANY && options->operands.count > most)
        return error_set(error, "`prof %s` has no use for '%s'", command->name,
                         options->operands.items[most]);
    size_t fewest = most ? most : !store_query_is_asked(options);
    return options->operands.count >= fewest || !command->missing_operand ||
           error_set(error, "%s", command->missing_operand);
}

static int run_command(const struct command *command, char **arguments)
{
    struct flags flags = command_flags(command);
    struct options options = {0};
    if (command->runs_command)
        failure_status = STATUS_RECORD_FAILED;
    if (command->reads_settings)
        read_settings_from_environment(&options.settings);

    struct error error;
    int status = 0;
    if (!options_parse(&options, &flags, arguments, command->runs_command, &error)) {
        if (!*error.next_step)
            error_advise(&error, "`prof %s --help` lists the flags.", command->name);
        status = terminal_fail(&error, failure_status);
    } else if (options.wants_help) {
        help_write_command(command, &flags);
    } else if (!check_operands(command, &options, &error)) {
        error_advise(&error, "For example: %s", command->example);
        status = terminal_fail(&error, failure_status);
    } else {
        status = command->run(&options);
    }
    array_free(&options.operands);
    array_free(&options.suppressions);
    array_free(&flags.list);
    return status;
}

static int refuse_unknown_command(const char *word)
{
    const char **names = memory_zeroed(command_table_length, sizeof *names);
    for (size_t i = 0; i < command_table_length; i++)
        names[i] = command_table[i].name;
    const char *nearest = suggest_nearest(word, names, command_table_length);
    free(names);
    struct error error;
    error_set(&error, "there is no command '%s'", word);
    if (string_ends_with(word, ".prof"))
        error_advise(&error, "Did you mean `prof report %s`?", word);
    else if (nearest)
        error_advise(&error, "Did you mean `prof %s`?", nearest);
    else if (word[0] == '-')
        error_advise(&error, "Flags come after the command; `prof --help` lists the commands.");
    else
        error_advise(
            &error, "To profile a program: prof record -- %s. `prof --help` lists the rest.", word);
    return terminal_fail(&error, STATUS_ERROR);
}

static int dispatch(const char *word, char **arguments)
{
    const struct command *command = command_named(word);
    return command ? run_command(command, arguments) : refuse_unknown_command(word);
}

int main(int count, char **arguments)
{
    memory_on_exhaustion(die_of_exhaustion);
    occupy_standard_descriptors();
    const char *word = count > 1 ? arguments[1] : "";
    if (strcmp(word, "--version") == 0) {
        puts("prof " PROF_VERSION);
        return 0;
    }
    if (strcmp(word, "--complete") == 0) {
        completion_write(arguments + 2, (size_t)count - 2);
        return 0;
    }
    if (strcmp(word, "--man") == 0) {
        manual_write(count > 2 ? command_named(arguments[2]) : NULL);
        return 0;
    }
    bool wants_help = !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
    if (wants_help && count > 2)
        return help_write_topic(arguments[2]) ? 0
                                              : dispatch(arguments[2], (char *[]){"--help", NULL});
    if (!wants_help && count > 1)
        return dispatch(word, arguments + 2);
    help_write_overview();
    return wants_help ? 0 : STATUS_ERROR;
}
