/* Runs a shell command under the shim, again and again from the same state, with its output
 * hidden. A process has one runner at a time. */
#ifndef PROF_CLI_RUNNER_H
#define PROF_CLI_RUNNER_H

#include <signal.h>
#include <sys/resource.h>

#include "analysis/comparison.h"
#include "cli/load.h"
#include "ingest/orphans.h"

/* What prof was started with, which collecting changes and each command must get again. */
struct runner {
    const struct options *options;
    sigset_t mask;
    struct sigaction on_broken_pipe;
    struct sigaction on_full_file;
    struct rlimit files;
    char *preloads;  /* NULL if there were none. */
    int nowhere;     /* The commands' stdin and stdout. */
    FILE *errors;    /* The last command's stderr. */
    char *recording; /* Each run replaces it. */
    struct options reading;
    struct orphans orphans;
    bool has_left_running;  /* Some run did, so no later run's CPU time can be trusted. */
    struct run_times shell; /* What running an empty command takes. */
};

/* From here on Ctrl-C only sets runner_interruption(). Close it whether or not it succeeds. */
bool runner_open(struct runner *runner, const struct options *options, struct error *error);
void runner_close(struct runner *runner);

/* The signal that asked for an end, or 0. */
int runner_interruption(void);

/* Fails if the command does, or is interrupted. Free `loaded` either way. */
bool runner_run(struct runner *runner, char *command, struct loaded *loaded,
                struct run_times *times, struct error *error);

/* Measures what the shell takes to start and end, for runner_subtract_shell(). */
bool runner_time_shell(struct runner *runner, struct error *error);

/* Takes the same from both, so that their difference stays as it was. */
void runner_subtract_shell(const struct runner *runner, struct run_times times[SIDES]);

/* By thread: whether it is the runner's shell, or a subshell of it. The caller frees them. */
bool *runner_find_shell_threads(const struct profile *profile);

/* Repeats the end of what the last command wrote on stderr. */
void runner_say_errors(const struct runner *runner);

/* The command as it may be shown, with its secrets masked. The caller frees it. */
char *runner_label(const struct profile *profile);

#endif
