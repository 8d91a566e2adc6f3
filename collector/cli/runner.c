#include "cli/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/strings.h"
#include "cli/capture.h"
#include "cli/comparing.h"
#include "cli/terminal.h"
#include "ingest/listener.h"

#define SHELL "/bin/sh"

enum { ERROR_TAIL_BYTES = 600 };

static volatile sig_atomic_t interruption;

static void note_interruption(int number)
{
    interruption = number;
}

int runner_interruption(void)
{
    return interruption;
}

static bool name_recording(struct runner *runner)
{
    char *path = memory_format("%s/prof-compare-XXXXXX", listener_temporary_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0) {
        free(path);
        return false;
    }
    close(descriptor);
    runner->recording = path;
    runner->reading = comparing_side(runner->options, &runner->recording);
    return true;
}

bool runner_open(struct runner *runner, const struct options *options, struct error *error)
{
    const char *preloads = getenv("LD_PRELOAD");
    *runner = (struct runner){.options = options,
                              .preloads = preloads ? memory_copy_string(preloads) : NULL,
                              .nowhere = open("/dev/null", O_RDWR | O_CLOEXEC),
                              .errors = tmpfile()};
    if (runner->nowhere < 0 || !runner->errors || !name_recording(runner)) {
        error_set(error, "cannot make a temporary file: %s", strerror(errno));
        return error_advise(error, "Set TMPDIR to a folder that you can write.");
    }
    fcntl(fileno(runner->errors), F_SETFD, FD_CLOEXEC);
    fcntl(fileno(runner->errors), F_SETFL, O_APPEND);
    sigprocmask(SIG_BLOCK, NULL, &runner->mask);
    sigaction(SIGPIPE, NULL, &runner->on_broken_pipe);
    sigaction(SIGXFSZ, NULL, &runner->on_full_file);
    getrlimit(RLIMIT_NOFILE, &runner->files);
    for (const int *number = capture_ending_signals; *number; number++) {
        struct sigaction action;
        if (sigaction(*number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaction(*number,
                      &(struct sigaction){.sa_handler = note_interruption, .sa_flags = SA_RESTART},
                      NULL);
    }
    return true;
}

void runner_close(struct runner *runner)
{
    if (runner->errors)
        fclose(runner->errors);
    if (runner->nowhere >= 0)
        close(runner->nowhere);
    if (runner->recording)
        unlink(runner->recording);
    free(runner->recording);
    free(runner->preloads);
}

static void restore(const struct runner *runner)
{
    sigaction(SIGPIPE, &runner->on_broken_pipe, NULL);
    sigaction(SIGXFSZ, &runner->on_full_file, NULL);
    setrlimit(RLIMIT_NOFILE, &runner->files);
    if (runner->preloads)
        setenv("LD_PRELOAD", runner->preloads, true);
    else
        unsetenv("LD_PRELOAD");
    sigprocmask(SIG_SETMASK, &runner->mask, NULL);
}

char *runner_label(const struct profile *profile)
{
    const char *command = profile->launch.command ? profile->launch.command : "";
    command = string_past(command, SHELL " -c ");
    const char *quote = *command == '\'' ? strchr(command + 1, '\'') : NULL;
    if (quote && !quote[1])
        return memory_format("%.*s", (int)(quote - command - 1), command + 1);
    return memory_copy_string(command);
}

static bool refuse_run(const struct profile *profile, struct error *error)
{
    char *label = runner_label(profile);
    char *ending = findings_describe_ending(profile->launch.ending, profile->launch.status);
    error_set(error, "`%s` failed: %s", label, ending);
    free(ending);
    free(label);
    return error_advise(
        error,
        "A run that fails may have done other work. Fix it, or end the command with `|| true`.");
}

bool runner_run(struct runner *runner, char *command, struct loaded *loaded, struct error *error)
{
    *loaded = (struct loaded){0};
    if (interruption || ftruncate(fileno(runner->errors), 0) != 0)
        return error_set(error, "cannot start a run: %s", strerror(interruption ? EINTR : errno));
    struct options options = *runner->options;
    options.operands.items = (char *[]){SHELL, "-c", command, NULL};
    options.settings.quiet = true;
    const int streams[] = {runner->nowhere, runner->nowhere, fileno(runner->errors)};
    struct capture capture = {.options = &options, .output = runner->recording, .streams = streams};
    bool ok = capture_command(&capture, error);
    if (ok && capture.recorder.has_failed) {
        *error = capture.recorder.failure;
        ok = false;
    }
    ok = ok && (!capture.status || refuse_run(capture.loaded.profile, error));
    if (capture.interruption)
        interruption = capture.interruption;
    capture_free(&capture);
    restore(runner);
    ok = ok && !interruption && loaded_read(loaded, &runner->reading, SAMPLE_TIMES_UNUSED, error);
    restore(runner);
    return ok;
}

void runner_say_errors(const struct runner *runner)
{
    char tail[ERROR_TAIL_BYTES + 1] = "";
    off_t start = lseek(fileno(runner->errors), 0, SEEK_END) - ERROR_TAIL_BYTES;
    if (pread(fileno(runner->errors), tail, ERROR_TAIL_BYTES, start > 0 ? start : 0) <= 0)
        return;
    char *rest = NULL;
    for (char *line = strtok_r(tail, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        bool is_cut = start > 0 && line == tail;
        terminal_say("> %s%s", is_cut ? "…" : "", line);
    }
}
