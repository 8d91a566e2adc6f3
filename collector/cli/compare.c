/* `prof compare`: two commands, run in turn. */
#include <unistd.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "cli/comparing.h"
#include "cli/runner.h"
#include "cli/status_line.h"
#include "cli/terminal.h"
#include "ingest/child.h"

enum { DEFAULT_RUNS = 10 };

static void show_progress(struct status_line *line, size_t run, size_t run_count)
{
    char *text =
        memory_format("prof: run %zu of %zu. Ctrl-C stops and reports.", run + 1, run_count);
    status_line_show(line, text);
    free(text);
}

/* The sides take turns to go first, so that neither gains from a drift or from a warm cache. */
static bool run_pair(struct runner *runner, struct comparison *comparison, struct error *error)
{
    struct loaded pair[SIDES] = {0};
    bool ok = true;
    for (size_t turn = 0; ok && turn < SIDES; turn++) {
        size_t side = (turn + comparison->pair_count) % SIDES;
        ok = runner_run(runner, runner->options->operands.items[side], &pair[side], error);
    }
    if (ok) {
        char *before = runner_label(pair[SIDE_BEFORE].profile);
        char *after = runner_label(pair[SIDE_AFTER].profile);
        comparing_add(comparison, pair, (const char *[]){before, after});
        free(before);
        free(after);
    }
    for (enum side side = 0; side < SIDES; side++)
        loaded_free(&pair[side]);
    return ok;
}

static bool run_pairs(struct runner *runner, struct comparison *comparison, struct error *error)
{
    const struct options *options = runner->options;
    size_t run_count = options->run_count ? options->run_count : DEFAULT_RUNS;
    struct status_line line = {0};
    bool ok = true;
    while (ok && comparison->pair_count < run_count) {
        if (!options->settings.quiet && terminal_is_capable(STDERR_FILENO))
            show_progress(&line, comparison->pair_count, run_count);
        ok = run_pair(runner, comparison, error);
    }
    status_line_hide(&line);
    if (!runner_interruption()) {
        if (!ok)
            runner_say_errors(runner);
        return ok;
    }
    if (comparison->pair_count < 2) {
        error_set(error, "interrupted before each command had run twice");
        return error_advise(error, "Let it run longer, or give it shorter commands.");
    }
    char *cause =
        memory_format("Interrupted after %zu of %zu runs.", comparison->pair_count, run_count);
    array_push(&comparison->warnings,
               warning_make("interrupted", ON_ALL, cause, "Let it finish for narrower intervals."));
    return true;
}

int compare_run(const struct options *options)
{
    const char *rate = getenv("PROF_CPU_HZ");
    if (!rate || !*rate)
        setenv("PROF_CPU_HZ", COMPARE_CPU_HZ, true);
    struct comparison *comparison = comparison_new(options->comparing);
    struct runner runner;
    struct error error;
    bool ok = runner_open(&runner, options, &error) && comparing_check(options, &error) &&
              run_pairs(&runner, comparison, &error) &&
              comparing_present(comparison, options, &error);
    int status = ok ? 0 : terminal_fail(&error, STATUS_ERROR);
    if (ok && comparison->gate == GATE_FAILED)
        status = STATUS_GATE_FAILED;
    if (ok && comparison->gate == GATE_UNDECIDED)
        status = STATUS_ERROR;
    runner_close(&runner);
    comparison_free(comparison);
    /* A gate that was cut short has not passed. */
    return runner_interruption() ? STATUS_SIGNAL_BASE + runner_interruption() : status;
}
