/* `prof top`: a live table on a terminal, and one table anywhere else. */
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/capture_attach.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/top_screen.h"
#include "ingest/signals.h"

enum {
    ONE_TABLE_US = 3 * SECOND_US,
    ONE_TABLE_ROWS = 20,
    FIRST_REFRESH_US = 200 * MILLISECOND_US,
    REFRESH_US = 500 * MILLISECOND_US,
    FOLD_COST_RATIO = 50, /* Refreshing slows down rather than take over 2% of a core. */
    IDLE_MS = 100,
    /* The timeline bounds itself. Past these, counting starts over. */
    MAX_THREADS = 100000,
    MAX_STACKS = 2000000
};

struct top {
    struct capture capture;
    struct attached attached;
    struct top_view view;
    int64_t fold_due_us;
};

static void fold(struct top *top)
{
    decoder_catch_up(top->capture.recorder.decoder);
    symbols_resolve(top->capture.symbols);
    top->view.profile = top->capture.loaded.profile;
    int64_t cpu_before_us = clock_read_us(CLOCK_THREAD_CPUTIME_ID);
    top_view_fold(&top->view);
    int64_t cost_us = clock_read_us(CLOCK_THREAD_CPUTIME_ID) - cpu_before_us;
    top->fold_due_us = clock_now_us() + cost_us * FOLD_COST_RATIO +
                       (top->view.profile->has_times ? REFRESH_US : FIRST_REFRESH_US);
}

static void note_ending(struct top *top)
{
    loaded_analyse(&top->capture.loaded, top->capture.options, "");
    top->view.ending = top->capture.loaded.findings->ending;
    top_view_set_paused(&top->view, false);
}

static void start_over(struct top *top)
{
    attachment_start_over(top->attached.attachment);
    capture_free(&top->capture);
    capture_begin(&top->capture);
    top_view_set_paused(&top->view, false);
}

static bool has_outgrown(const struct capture *capture)
{
    const struct profile *profile = capture->loaded.profile;
    return capture->recorder.is_full || profile->threads.count > MAX_THREADS ||
           profile->code.stacks.count > MAX_STACKS;
}

static enum top_request collect(struct top *top)
{
    struct attachment *attachment = top->attached.attachment;
    if (top->view.ending) {
        struct pollfd watched[] = {{.fd = top->attached.signals, .events = POLLIN},
                                   {.fd = STDIN_FILENO, .events = POLLIN}};
        poll(watched, LENGTH_OF(watched), IDLE_MS);
        return TOP_NOTHING;
    }
    attachment_wait(attachment, top->attached.signals, STDIN_FILENO);
    symbols_prepare(top->capture.symbols);
    if (!attachment_count(attachment).alive) {
        attachment_finish(attachment);
        capture_finish(&top->capture);
        note_ending(top);
        return TOP_FOLD;
    }
    if (has_outgrown(&top->capture))
        return TOP_RESET;
    return !top->view.is_paused && clock_now_us() >= top->fold_due_us ? TOP_FOLD : TOP_NOTHING;
}

static enum top_request take_signal(const struct top *top)
{
    enum signals_event event = signals_next(top->attached.signals);
    if (event == SIGNALS_SUSPEND)
        signals_suspend_self();
    if (event == SIGNALS_END)
        return TOP_QUIT;
    return event == SIGNALS_NONE ? TOP_NOTHING : TOP_DRAW;
}

/* False once it is time to quit. */
static bool serve(struct top *top, struct top_screen *screen, enum top_request request)
{
    if (request == TOP_QUIT)
        return false;
    if (request == TOP_RESET && !top->view.ending)
        start_over(top);
    if (request >= TOP_FOLD)
        fold(top);
    if (request >= TOP_DRAW)
        top_screen_draw(screen);
    return true;
}

static bool show_live(struct top *top, struct error *error)
{
    int64_t duration_us = top->capture.options->duration_us;
    int64_t end_us = duration_us ? clock_now_us() + duration_us : INT64_MAX;
    struct top_screen *screen = top_screen_new(&top->view, error);
    if (!screen)
        return false;
    serve(top, screen, TOP_FOLD);
    while (clock_now_us() < end_us && serve(top, screen, collect(top)) &&
           serve(top, screen, take_signal(top)) && serve(top, screen, top_screen_read_keys(screen)))
        continue;
    top_screen_free(screen);
    return true;
}

static bool print_once(struct top *top, struct error *error)
{
    const struct options *options = top->capture.options;
    attached_collect(&top->attached, options->duration_us ? options->duration_us : ONE_TABLE_US);
    note_ending(top);
    size_t rows = options->limit ? options->limit : ONE_TABLE_ROWS;
    if (options_want_json(options)) {
        top->capture.loaded.report.limit = rows;
        return output_write(NULL, options->format, top->capture.loaded.report, error);
    }
    fold(top);
    struct text line = {0};
    for (size_t number = 0; (number < TOP_LINE_ROWS || number - TOP_LINE_ROWS < rows) &&
                            top_view_line(&top->view, number, &line);
         number++)
        puts(text_string(&line));
    text_free(&line);
    bool ok = output_flush(stdout, "the output", error);
    terminal_say_warnings(&top->capture.loaded.report);
    return ok;
}

int top_run(const struct options *options)
{
    struct top top = {.capture.options = options, .view.query = options->query};
    top.view.target = &top.attached.process;
    bool is_live =
        !options_want_json(options) && terminal_is_capable(STDOUT_FILENO) && isatty(STDIN_FILENO);
    struct error error;
    bool ok = attached_open(&top.attached, &top.capture, options->operands.items[0], &error) &&
              (is_live ? show_live(&top, &error) : print_once(&top, &error));
    top_view_free(&top.view);
    attached_close(&top.attached);
    capture_free(&top.capture);
    return ok ? 0 : terminal_fail(&error, STATUS_ERROR);
}
