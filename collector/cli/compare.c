/* `prof compare`: two commands, run in turn. */
#include <string.h>
#include <unistd.h>

#include "analysis/idle.h"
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

/* Takes the flags, which are by thread. */
static void drop_threads(struct selection *selection, bool *is_dropped)
{
    size_t kept = 0;
    for (size_t i = 0; i < selection->entries.count; i++) {
        struct selected entry = selection->entries.items[i];
        if (is_dropped[entry.thread])
            selection->total.weight -= entry.cost.weight;
        else
            selection->entries.items[kept++] = entry;
    }
    selection->entries.count = kept;
    free(is_dropped);
}

static struct selection *select_type(const struct loaded *loaded, enum type_id type)
{
    struct query query = loaded->query;
    query.type = type;
    struct selection *selection =
        selection_new_from(loaded->profile, &query, &loaded->findings->groundwork);
    drop_threads(selection, runner_find_shell_threads(loaded->profile));
    return selection;
}

/* An idle thread waits for longer whenever a run lasts longer, and is never the cause. */
static struct selection *select_waits(const struct loaded *loaded)
{
    struct selection *wall = select_type(loaded, TYPE_WALL);
    struct selection *waits = select_type(loaded, TYPE_OFFCPU);
    drop_threads(waits, idle_threads(loaded->profile, wall));
    selection_free(wall);
    return waits;
}

static void add_pair(struct comparison *comparison, const struct loaded pair[SIDES],
                     const struct run_times times[SIDES])
{
    char *labels[SIDES];
    struct compared sides[SIDES];
    for (enum side side = 0; side < SIDES; side++) {
        labels[side] = runner_label(pair[side].profile);
        sides[side] =
            (struct compared){&pair[side], select_type(&pair[side], pair[side].query.type),
                              labels[side], &times[side]};
    }
    comparing_add(comparison, sides);
    if (comparison->waits) {
        for (enum side side = 0; side < SIDES; side++)
            sides[side].selection = select_waits(&pair[side]);
        comparing_add(comparison->waits, sides);
    }
    for (enum side side = 0; side < SIDES; side++)
        free(labels[side]);
}

/* The sides take turns to go first, so that neither gains from a drift or from a warm cache. */
static bool run_pair(struct runner *runner, struct comparison *comparison, struct error *error)
{
    struct loaded pair[SIDES] = {0};
    struct run_times times[SIDES];
    bool ok = true;
    for (size_t turn = 0; ok && turn < SIDES; turn++) {
        size_t side = (turn + comparison->pair_count) % SIDES;
        ok = runner_run(runner, runner->options->operands.items[side], &pair[side], &times[side],
                        error);
    }
    if (ok) {
        runner_subtract_shell(runner, times);
        add_pair(comparison, pair, times);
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
    bool ok = runner_time_shell(runner, error);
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

static void set_unless_chosen(const char *variable, const char *value)
{
    const char *chosen = getenv(variable);
    if (!chosen || !*chosen)
        setenv(variable, value, true);
}

/* Hiding and renaming frames leave a command's time as it is, and so does dropping idle threads. */
static bool picks_a_part(const struct query *asked)
{
    struct query query = *asked;
    query.hide.count = query.rename.count = 0;
    memset(query.presets, 0, sizeof query.presets);
    return query_narrows(&query);
}

/* The kernel's clocks speak for a whole command, and not for a part that a filter picks. */
static struct comparison *comparison_for(const struct options *options)
{
    const struct query *query = &options->query;
    struct comparison_rules rules = options->comparing;
    if (!picks_a_part(query) && ON_RUNNING & 1U << query->type) {
        rules.total = query->type == TYPE_WALL ? MEASURE_ELAPSED : MEASURE_CPU;
        rules.adds_elapsed = !query->has_type;
    }
    struct comparison *comparison = comparison_new(rules);
    if (rules.adds_elapsed)
        comparison->waits = comparison_new(options->comparing);
    return comparison;
}

int compare_run(const struct options *options)
{
    set_unless_chosen("PROF_CPU_HZ", COMPARE_CPU_HZ);
    /* Sampling the heap, and scanning it at exit, would count as the command's time. */
    if (type_table[options->query.type].sample_kinds)
        set_unless_chosen("PROF_HEAP", "off");
    struct comparison *comparison = comparison_for(options);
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
