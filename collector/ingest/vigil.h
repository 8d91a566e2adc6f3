/* Watches a process that is not our child, to tell when and how it ends. It needs no privilege. */
#ifndef PROF_INGEST_VIGIL_H
#define PROF_INGEST_VIGIL_H

#include <sys/types.h>

#include "recording/own_records.h"

/* When the kernel last killed any process for lack of memory. */
struct oom_watch {
    int64_t kills;
    int64_t last_kill_us; /* 0 if none was seen. */
    bool has_kills;
};

struct vigil {
    pid_t pid;
    int descriptor; /* Readable once the process has ended; -1 if the kernel gives none. */
    char *group_events;
    int64_t group_oom_kills;
};

/* Call it every few seconds. It starts as all zeros. */
void oom_watch_update(struct oom_watch *watch);

void vigil_open(struct vigil *vigil, pid_t pid);
void vigil_close(struct vigil *vigil);

bool vigil_has_ended(const struct vigil *vigil);

/* Call it as soon as the process has ended: older kernels forget how, once it is reaped. */
enum own_ending vigil_ending(const struct vigil *vigil, struct oom_watch *watch, int *status);

#endif
