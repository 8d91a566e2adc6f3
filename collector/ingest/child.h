/* The command that `prof record` runs.
 * It is forked early, so that its pid can name the recording, and held until all else is ready. It
 * keeps the descriptors, limits, signal mask and dispositions that prof was started with. From then
 * on prof takes signals through a descriptor, and outlives those that end the command. */
#ifndef PROF_INGEST_CHILD_H
#define PROF_INGEST_CHILD_H

#include <sys/resource.h>
#include <sys/types.h>

#include "base/error.h"
#include "profile/profile.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

struct child {
    pid_t pid; /* 0 before it is forked and after it is reaped. */
    int gate;
    int signals; /* Readable when child_next_event() has one. */
    int last_signal;
    const char *name;
    const char *folder;
};

enum child_event {
    CHILD_NO_EVENT,
    CHILD_ENDED,
    CHILD_SIGNALLED, /* prof was sent `last_signal`, and has passed it on. */
    CHILD_SUSPEND    /* Ctrl-Z: tidy the terminal, then call signals_suspend_self(). */
};

/* Call it before starting any thread. The command gets the current environment, and
 * `streams` as its stdin, stdout and stderr unless that is NULL. It runs in `folder`, or else here.
 */
bool child_fork(struct child *child, char *const *arguments, const int *streams, const char *folder,
                struct error *error);

/* How prof names what a command in the folder, which may be NULL, calls `path`. Free it. */
char *child_path_from_here(const char *folder, const char *path);

/* Lets it run. Gives 0, or the status with which a shell refuses such a command. */
int child_release(struct child *child, struct error *error);

/* Passes on the signals that came. On CHILD_ENDED, fills in the launch's ending and CPU time. */
enum child_event child_next_event(struct child *child, struct launch *launch);

/* User and system time together. */
int64_t child_cpu_us(const struct rusage *usage);

/* Ends a child that is still held. */
void child_close(struct child *child);

#endif
