#include "cli/capture.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/strings.h"
#include "cli/browser.h"
#include "cli/output.h"
#include "cli/symbol_sources.h"
#include "cli/terminal.h"
#include "formats/json.h"
#include "formats/summary.h"
#include "ingest/inquiry.h"
#include "ingest/program.h"
#include "profile/command_line.h"
#include "recording/own_records.h"

bool capture_open_output(struct capture *capture, const char *name, pid_t pid, const char *program,
                         struct error *error)
{
    if (!capture->output)
        return true;
    struct path_fields fields = {.name = path_base_name(name), .pid = (uint32_t)pid};
    if (!destination_open(&capture->destination, capture->output, fields.name, fields.pid, program,
                          error))
        return false;
    fields.time = capture->destination.opened_at;
    return page_target_open(&capture->page, capture->options, &capture->destination, &fields,
                            program, error) &&
           page_target_open_json(&capture->json, &capture->page, capture->options,
                                 &capture->destination, &fields, program, error);
}

void capture_begin(struct capture *capture)
{
    struct profile *profile = capture->loaded.profile = profile_new();
    profile->show_secrets = capture->options->settings.show_secrets;
    capture->symbols = symbols_new(profile, getenv(SYMBOL_PATH_VARIABLE));
    symbols_use_lender(capture->symbols, (struct lender){inquiry_borrow_binary,
                                                         capture->options->settings.directory});
    capture->start_us = clock_now_us();
    capture->progress_due_us = capture->start_us + SECOND_US;
    if (!capture->output) {
        recorder_init(&capture->recorder, profile, -1, UINT64_MAX);
        return;
    }
    destination_claim(&capture->destination);
    recorder_init(&capture->recorder, profile, capture->destination.descriptor,
                  capture->options->settings.max_size_bytes);
    if (capture->options->title) {
        own_write_title(&capture->recorder.own, capture->options->title);
        recorder_add_own(&capture->recorder);
    }
}

bool capture_is_talkative(const struct capture *capture)
{
    return !capture->options->settings.quiet && !options_want_json(capture->options);
}

bool capture_shows_progress(const struct capture *capture)
{
    return !capture->options->settings.quiet && terminal_is_capable(STDERR_FILENO);
}

void capture_show_progress(struct capture *capture, const char *activity, const char *ctrl_c)
{
    int64_t time_us = clock_now_us();
    if (time_us < capture->progress_due_us)
        return;
    capture->progress_due_us = time_us + CAPTURE_PROGRESS_MS * MILLISECOND_US;
    if (!capture_shows_progress(capture))
        return;
    size_t processes = capture->loaded.profile->processes.count - 1;
    char *text = memory_format("prof: %s for %lld s, %zu process%s, %s. Ctrl-C %s and reports.",
                               activity, (long long)((time_us - capture->start_us) / SECOND_US),
                               processes, processes == 1 ? "" : "es",
                               units_size(capture->recorder.size_bytes).text, ctrl_c);
    status_line_show(&capture->status_line, text);
    free(text);
}

void capture_finish(struct capture *capture)
{
    status_line_hide(&capture->status_line);
    recorder_finish(&capture->recorder);
    program_explain_unprofiled(capture->loaded.profile);
    symbol_sources_resolve(capture->symbols);
    if (capture->output)
        recorder_store_symbols(&capture->recorder);
}

static void say_next_steps(const struct capture *capture)
{
    struct text path = {0};
    command_line_quote(&path, capture->destination.path);
    if (capture->page.path)
        terminal_say("Flame graphs: %s   More: prof report %s", capture->page.path,
                     text_string(&path));
    else
        terminal_say("prof: recorded; read it with `prof report %s`", text_string(&path));
    text_free(&path);
}

static bool write_json(FILE *out, const struct report *report)
{
    struct error error;
    bool ok = json_write(out, report, &error) && output_flush(out, "the output", &error);
    if (!ok)
        terminal_fail(&error, 0);
    return ok;
}

/* In whole milliseconds, so that the flags which are shown give the same figures. False if there
 * was no load. */
static bool narrow_to_load(const struct capture *capture, struct query *query)
{
    const struct workload *workload = &capture->workload;
    int64_t zero_us = capture->loaded.profile->start_us;
    query->from_us = (workload->load_start_us - zero_us) / MILLISECOND_US * MILLISECOND_US;
    query->to_us = (workload->load_end_us - zero_us) / MILLISECOND_US * MILLISECOND_US;
    return workload->load_start_us && query->from_us < query->to_us;
}

static void write_summary(struct report report)
{
    terminal_fit_report(&report, STDERR_FILENO);
    /* The command's last line, or an echoed ^C, may have no newline. */
    if (isatty(STDERR_FILENO))
        fputc('\n', stderr);
    summary_write(stderr, &report);
    if (report.whole_run)
        terminal_say("This is the time under load: --from %lldms --to %lldms. The page has it all.",
                     (long long)(report.query->from_us / MILLISECOND_US),
                     (long long)(report.query->to_us / MILLISECOND_US));
}

static bool write_results(struct capture *capture, FILE *json_out)
{
    const struct destination *destination = &capture->destination;
    loaded_analyse(&capture->loaded, capture->options, capture->output ? destination->path : "");
    struct report report = capture->loaded.report;
    struct error error;
    bool ok = page_target_write(&capture->page, report, &error);
    struct query range = *report.query;
    struct findings *under_load = NULL;
    if (narrow_to_load(capture, &range)) {
        report.whole_run = report.findings;
        report.query = &range;
        report.findings = under_load = findings_new(report.profile, report.query);
    }
    struct error json_error;
    bool is_told = page_target_write_json(&capture->json, report, &json_error);
    if (!is_told)
        terminal_fail(&json_error, 0);
    if (options_want_json(capture->options)) {
        if (!capture->json.was_named)
            is_told = write_json(json_out, &report);
    } else if (!capture->options->settings.quiet) {
        write_summary(report);
        if (destination->is_regular && ok && capture->loaded.findings->process_count)
            say_next_steps(capture);
    }
    findings_free(under_load);
    if (!ok)
        terminal_fail(&error, 0);
    else if (capture->options->opens_page)
        browser_open(capture->page.path);
    return ok && is_told;
}

bool capture_present(struct capture *capture, FILE *json_out)
{
    bool ok = true;
    if (!capture->options->collects_only)
        ok = write_results(capture, json_out);
    else if (!capture->options->settings.quiet)
        say_next_steps(capture);
    if (capture->recorder.has_failed)
        terminal_fail(&capture->recorder.failure, 0);
    return ok && !capture->recorder.has_failed;
}

void capture_free(struct capture *capture)
{
    symbols_free(capture->symbols);
    recorder_free(&capture->recorder);
    loaded_free(&capture->loaded);
    workload_free(&capture->workload);
    page_target_close(&capture->json);
    page_target_close(&capture->page);
    destination_close(&capture->destination);
    *capture = (struct capture){.options = capture->options,
                                .output = capture->output,
                                .sends_stdout_to_stderr = capture->sends_stdout_to_stderr,
                                .streams = capture->streams,
                                .orphans = capture->orphans,
                                .hunts_leaks = capture->hunts_leaks};
}
