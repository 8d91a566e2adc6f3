/* Collects a profile from running processes: those of a command, or those attached to.
 * It shows its progress on a terminal, and prints no error: the caller does. */
#ifndef PROF_CLI_CAPTURE_H
#define PROF_CLI_CAPTURE_H

#include "cli/load.h"
#include "cli/page_target.h"
#include "cli/status_line.h"
#include "ingest/destination.h"
#include "ingest/orphans.h"
#include "ingest/recorder.h"
#include "symbols/symbols.h"

/* Fill in the first group, and leave the rest zero. Free it whether or not it succeeds. */
struct capture {
    const struct options *options; /* With its settings read. */
    const char *output;            /* A pattern as for PROF_OUTPUT, or NULL to write no file. */
    bool sends_stdout_to_stderr;   /* For a command. */
    const int *streams;            /* For a command: its stdin, stdout and stderr; NULL for ours. */
    struct orphans *orphans;       /* For a command: reaps what its tree abandons; may be NULL. */
    bool hunts_leaks;              /* For an attach: sample finely, and end with a scan. */

    /* After success `loaded.profile` is whole, with its symbols resolved; loaded_analyse() fills
     * in the rest. `recorder.has_failed` says that the file, or the profile, is incomplete. */
    struct loaded loaded;
    struct destination destination; /* Its path is NULL if there is no file. */
    struct recorder recorder;
    int status;       /* The command's, as a shell gives it; or why it could not be run. */
    int interruption; /* One of capture_ending_signals that came while the command ran, or 0. */
    struct workload workload; /* If the options have one. */

    struct page_target page;
    struct page_target json;
    struct symbols *symbols;
    struct status_line status_line;
    int64_t start_us;
    int64_t progress_due_us;
};

/* Ends with 0. */
extern const int capture_ending_signals[];

/* Runs the operands to their end. The shims take their settings from the environment. */
bool capture_command(struct capture *capture, struct error *error);

/* Attaches at the settings' rates, until the options' duration, a signal, or the targets' end. */
bool capture_attach(struct capture *capture, const char *pid_or_name, struct error *error);

/* Writes the page, and the summary or any failure on stderr. If the options
 * ask for JSON, that takes the place of the summary, and goes to `json_out` unless --json names a
 * place. False if the recording, the page or the JSON could not be written. */
bool capture_present(struct capture *capture, FILE *json_out);

/* Leaves the first group as it is, and the rest zero. */
void capture_free(struct capture *capture);

/* The steps that every source takes, in order. Until capture_begin(), no file is changed. */
bool capture_open_output(struct capture *capture, const char *name, pid_t pid, const char *program,
                         struct error *error);
void capture_begin(struct capture *capture);
void capture_show_progress(struct capture *capture, const char *activity, const char *ctrl_c);
void capture_finish(struct capture *capture);

/* Whether stderr may carry remarks beside errors. */
bool capture_is_talkative(const struct capture *capture);

/* Whether capture_show_progress() can have any effect. */
bool capture_shows_progress(const struct capture *capture);

enum { CAPTURE_PROGRESS_MS = 500 };

#endif
