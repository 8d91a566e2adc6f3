#include "cli/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/strings.h"
#include "cli/capture.h"
#include "cli/comparing.h"
#include "cli/terminal.h"
#include "ingest/listener.h"

#define SHELL "/bin/sh"

enum { ERROR_TAIL_BYTES = 600, SHELL_TRIALS = 3 };

/* A helper process often ends just after the program that started it. */
enum { ORPHAN_PATIENCE_US = SECOND_US, ORPHAN_POLL_US = 2 * MILLISECOND_US };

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
    orphans_adopt(&runner->orphans);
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
    orphans_free(&runner->orphans);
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

static int64_t least(int64_t first, int64_t second)
{
    return first < second ? first : second;
}

static void await_orphans(struct runner *runner)
{
    int64_t deadline_us = clock_now_us() + ORPHAN_PATIENCE_US;
    while (orphans_are_running(&runner->orphans) && !runner->has_left_running) {
        runner->has_left_running = interruption || clock_now_us() >= deadline_us;
        usleep(ORPHAN_POLL_US);
    }
}

/* The kernel adds a child's time to nobody's if its parent ignores SIGCHLD. The processes' own
 * clocks then give more than the reaped ones do. */
static struct run_times read_times(const struct runner *runner, const struct profile *profile)
{
    int64_t reaped_us = profile->launch.cpu_us + runner->orphans.cpu_us;
    int64_t recorded_us = 0;
    for (size_t i = 1; i < profile->processes.count; i++) {
        reaped_us -= profile->processes.items[i].helper_cpu_us;
        recorded_us += profile->processes.items[i].cpu_us;
    }
    return (struct run_times){.elapsed_us = profile->launch.end_us - profile->launch.start_us,
                              .cpu_us = reaped_us > recorded_us ? reaped_us : recorded_us,
                              .lacks_cpu = runner->has_left_running};
}

static bool record(struct runner *runner, char *command, struct run_times *times,
                   struct error *error)
{
    if (interruption || ftruncate(fileno(runner->errors), 0) != 0)
        return error_set(error, "cannot start a run: %s", strerror(interruption ? EINTR : errno));
    struct options options = *runner->options;
    options.operands.items = (char *[]){SHELL, "-c", command, NULL};
    options.settings.quiet = true;
    const int streams[] = {runner->nowhere, runner->nowhere, fileno(runner->errors)};
    struct capture capture = {.options = &options,
                              .output = runner->recording,
                              .streams = streams,
                              .orphans = &runner->orphans};
    runner->orphans.cpu_us = 0;
    bool ok = capture_command(&capture, error);
    if (ok && capture.recorder.has_failed) {
        *error = capture.recorder.failure;
        ok = false;
    }
    ok = ok && (!capture.status || refuse_run(capture.loaded.profile, error));
    if (capture.interruption)
        interruption = capture.interruption;
    restore(runner);
    if (ok) {
        await_orphans(runner);
        *times = read_times(runner, capture.loaded.profile);
    }
    capture_free(&capture);
    return ok && !interruption;
}

bool runner_run(struct runner *runner, char *command, struct loaded *loaded,
                struct run_times *times, struct error *error)
{
    *loaded = (struct loaded){0};
    bool ok = record(runner, command, times, error) &&
              loaded_read(loaded, &runner->reading, SAMPLE_TIMES_UNUSED, error);
    restore(runner);
    return ok;
}

/* The quickest trial counts, so that a busy moment takes nothing from the commands. */
bool runner_time_shell(struct runner *runner, struct error *error)
{
    runner->shell = (struct run_times){.elapsed_us = INT64_MAX, .cpu_us = INT64_MAX};
    for (int trial = 0; trial < SHELL_TRIALS; trial++) {
        struct run_times times = {0};
        if (!record(runner, ":", &times, error))
            return false;
        runner->shell.elapsed_us = least(runner->shell.elapsed_us, times.elapsed_us);
        runner->shell.cpu_us = least(runner->shell.cpu_us, times.cpu_us);
    }
    return true;
}

void runner_subtract_shell(const struct runner *runner, struct run_times times[SIDES])
{
    struct run_times shell = runner->shell;
    for (enum side side = 0; side < SIDES; side++) {
        shell.elapsed_us = least(shell.elapsed_us, times[side].elapsed_us);
        shell.cpu_us = least(shell.cpu_us, times[side].cpu_us);
    }
    for (enum side side = 0; side < SIDES; side++) {
        times[side].elapsed_us -= shell.elapsed_us;
        times[side].cpu_us -= shell.cpu_us;
    }
}

/* A subshell has the shell's arguments. The shim may have cut them, so the launch's serve only when
 * the shell has become another program. */
bool *runner_find_shell_threads(const struct profile *profile)
{
    const char *shell = profile->launch.command ? profile->launch.command : SHELL;
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (process->pid == profile->launch.pid &&
            string_starts_with(process->command, SHELL " -c "))
            shell = process->command;
    }
    bool *is_shell = memory_zeroed(profile->threads.count, sizeof *is_shell);
    for (size_t i = 1; i < profile->threads.count; i++) {
        const struct process *process =
            &profile->processes.items[profile->threads.items[i].process];
        is_shell[i] = strcmp(process->command, shell) == 0;
    }
    return is_shell;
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
