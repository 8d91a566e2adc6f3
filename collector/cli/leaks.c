/* `prof leaks`: gets a profile in one of three ways, writes the verdicts, and applies the gate. */
#include <string.h>
#include <unistd.h>

#include "base/strings.h"
#include "cli/capture.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "formats/leaks_json.h"
#include "formats/leaks_text.h"
#include "ingest/program.h"
#include "recording/file.h"

enum { USUAL_DURATION_US = 10 * SECOND_US };

static bool keeps_recording(const struct options *options)
{
    return options->output && string_ends_with(options->output, ".prof");
}

static const struct format *format_of(const struct options *options)
{
    return output_format(options->format, keeps_recording(options) ? NULL : options->output);
}

static bool check_form(const struct options *options, struct error *error)
{
    bool has_operands = options->operands.count > 0;
    if (has_operands == (options->pid != NULL)) {
        error_set(error, has_operands ? "--pid takes no file or command"
                                      : "no recording, process or command to look at");
        return error_advise(
            error,
            "Use `prof leaks FILE`, `prof leaks --pid PID|NAME` or `prof leaks -- COMMAND`.");
    }
    if (options->duration_us && !options->pid) {
        error_set(error, "--duration is for --pid");
        return error_advise(error, "For part of a recording, use --from and --to.");
    }
    if (options->pid || options->operands_follow_dashes)
        return true;
    const char *first = options->operands.items[0];
    char *program = recording_is_at(first) ? NULL : program_find(first);
    bool is_program = program != NULL;
    free(program);
    if (is_program) {
        error_set(error, "%s is a program, not a recording", first);
        return error_advise(error, "To run it: prof leaks -- %s", first);
    }
    if (!keeps_recording(options))
        return true;
    error_set(error, "there is no new recording to write to %s", options->output);
    return error_advise(error, "Name a .txt, .json, .html or .svg file with -o.");
}

static bool read_recordings(struct capture *capture, struct error *error)
{
    if (!loaded_read(&capture->loaded, capture->options, SAMPLE_TIMES_SHOWN, error))
        return false;
    if (!capture->loaded.profile->imports.count)
        return true;
    error_set(error, "a %s profile has no history of blocks and no scan, so it gives no verdicts",
              capture->loaded.profile->imports.format);
    return error_advise(error,
                        "See what it holds with `prof report`, or run `prof leaks -- COMMAND`.");
}

static bool gather(struct capture *capture, struct error *error)
{
    const struct options *options = capture->options;
    if (!options->pid && !options->operands_follow_dashes)
        return read_recordings(capture, error);

    const char *heap = getenv("PROF_HEAP");
    if (!heap || !*heap)
        setenv("PROF_HEAP", "exact", true);
    setenv("PROF_EXIT_SCAN", "always", true);
    setenv("PROF_MODE", "record", true);
    /* Before 2.76, GLib cuts its objects from slabs that always look referenced. It gives that up
     * by itself under valgrind. */
    setenv("G_SLICE", "always-malloc", true);
    if (!(options->pid ? capture_attach(capture, options->pid, error)
                       : capture_command(capture, error)))
        return false;
    loaded_analyse(&capture->loaded, options, capture->output ? capture->destination.path : "");
    return true;
}

static bool write_text(FILE *out, const struct report *report, struct error *error)
{
    (void)error;
    leaks_text_write(out, report, report->leaks);
    return true;
}

static bool write_json(FILE *out, const struct report *report, struct error *error)
{
    (void)error;
    leaks_json_write(out, report, report->leaks);
    return true;
}

/* Any other format draws the gravest verdict's stacks. */
static bool write_verdicts(const struct capture *capture, const struct leaks *leaks,
                           struct error *error)
{
    const struct options *options = capture->options;
    struct format format = *format_of(options);
    struct report report = capture->loaded.report;
    struct query query = options->query;
    report.leaks = leaks;
    report.query = &query;
    if (strcmp(format.name, "text") == 0)
        format.write = write_text;
    else if (strcmp(format.name, "json") == 0)
        format.write = write_json;
    else if (leaks_count(leaks, VERDICT_LOST))
        query.type = TYPE_LOST;
    else
        query.type = leaks_count(leaks, VERDICT_GROWING) ? TYPE_GROWING : TYPE_LIVE;
    return output_write(keeps_recording(options) ? NULL : options->output, &format, report, error);
}

/* A gate that could not look must not pass, nor may one whose command failed. */
static int apply_gate(const struct capture *capture, const struct leaks *leaks)
{
    unsigned failing = capture->options->failing_verdicts;
    struct error error;
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        size_t count = leaks_count(leaks, verdict);
        if (!count || !(failing & 1U << verdict))
            continue;
        terminal_say("prof: failed: %zu %s site%s", count, verdict_names[verdict],
                     units_plural((double)count));
        return STATUS_GATE_FAILED;
    }
    if (failing && capture->status) {
        error_set(&error, "the gate cannot pass: the command ended with status %d",
                  capture->status);
        error_advise(&error, "Make it succeed, or run it as: sh -c 'COMMAND || true'");
        return terminal_fail(&error, STATUS_ERROR);
    }
    bool judges_growth = failing & ~(1U << VERDICT_LOST);
    const struct unseen *lack = coverage_first_lack(capture->loaded.findings->coverage,
                                                    judges_growth ? ON_VERDICTS : 1U << TYPE_LOST);
    if (!failing || !lack)
        return 0;
    error_set(&error, "the gate cannot pass. %s", lack->warning.cause);
    error_advise(&error, "%s", lack->warning.next_step);
    return terminal_fail(&error, STATUS_ERROR);
}

static int judge(struct capture *capture, struct suppressions *suppressions)
{
    const struct options *options = capture->options;
    struct error error;
    bool ok = check_form(options, &error);
    for (size_t i = 0; ok && i < options->suppressions.count; i++)
        ok = suppressions_add_file(suppressions, options->suppressions.items[i], &error);
    if (!ok || (!keeps_recording(options) && !output_check(options->output, &error)) ||
        !gather(capture, &error))
        return terminal_fail(&error, STATUS_ERROR);

    const struct leaks *leaks = capture->loaded.findings->groundwork.leaks;
    int status;
    if (!write_verdicts(capture, leaks, &error))
        status = terminal_fail(&error, STATUS_ERROR);
    else if (capture->recorder.has_failed)
        status = terminal_fail(&capture->recorder.failure, STATUS_ERROR);
    else
        status = apply_gate(capture, leaks);
    return status;
}

int leaks_run(const struct options *given)
{
    struct options options = *given;
    if (options.pid && !options.duration_us)
        options.duration_us = USUAL_DURATION_US;
    bool writes_to_stdout =
        !options.output || keeps_recording(&options) || path_is_standard(options.output);
    struct capture capture = {
        .options = &options,
        .output = keeps_recording(&options) ? options.output : NULL,
        .sends_stdout_to_stderr = writes_to_stdout && format_of(&options) != &format_table[0],
        .hunts_leaks = true,
    };
    struct suppressions *suppressions = suppressions_new();
    options.query.suppressions = suppressions;
    options.query.passes_over_tools = !options.judges_all_programs && !options.query.process;
    int status = judge(&capture, suppressions);
    suppressions_free(suppressions);
    capture_free(&capture);
    return status;
}
