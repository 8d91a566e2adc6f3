/* The steps of a capture from running processes, for a caller with a loop of its own. */
#ifndef PROF_CLI_CAPTURE_ATTACH_H
#define PROF_CLI_CAPTURE_ATTACH_H

#include "cli/capture.h"
#include "ingest/attachment.h"

struct attached {
    struct capture *capture;
    struct attachment *attachment;
    struct procfs_process process; /* The one that the user named. */
    int signals;                   /* For signals_next(). */
};

/* Attaches, and begins the capture. Close it whether or not it succeeds. */
bool attached_open(struct attached *attached, struct capture *capture, const char *pid_or_name,
                   struct error *error);

/* Collects until the duration is over, unless it is 0; then detaches and finishes the capture. */
void attached_collect(struct attached *attached, int64_t duration_us);

void attached_close(struct attached *attached);

#endif
