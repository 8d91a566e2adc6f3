/*
 * Puts a recording's processes together as a tree, from what their parents say of them.
 * Streams arrive in any order, so it only gathers until the end. Private to this folder.
 */
#ifndef PROF_RECORDING_FAMILY_H
#define PROF_RECORDING_FAMILY_H

#include "profile/profile.h"
#include "recording/cursor.h"

/* At equal times, they happen in this order. */
enum family_event_kind {
    FAMILY_FORKED,
    FAMILY_PROGRAM,
    FAMILY_STARTED,
    FAMILY_EXITED,
    FAMILY_REAPED
};

struct family_event {
    enum family_event_kind kind;
    uint32_t pid;
    uint32_t reporter;      /* The process whose stream said so; 0 for the collector. */
    uint32_t flags;         /* enum wire_program_flag. */
    uint32_t pid_namespace; /* Only the collector gives it: otherwise it is the reporter's. */
    int64_t time_us;
    int64_t cpu_us; /* Reaped: with its descendants, or 0. Exited: of those alone. */
    const char *raw_path;
    const char *command;
    enum process_ending ending;
    int status;
    bool is_late;        /* The stream was not seen from its start. */
    bool is_from_tracer; /* Reaped: the pid may be a thread's, or that of another's child. */
};

/* All zeros is an empty one. */
struct family {
    ARRAY(struct family_event) events;
    struct map obstacles; /* By interned path. */
};

void family_read_program(struct family *family, struct profile *profile, uint32_t reporter,
                         struct cursor *in);
void family_read_reaped(struct family *family, uint32_t reporter, struct cursor *in);
void family_read_obstacle(struct family *family, struct profile *profile, struct cursor *in);

/* Adds the processes that were not profiled, links each process from `first` on to its parent,
 * and gives each its ending and the CPU time that only its parent saw. A child that was
 * reaped and has no stream becomes a hole. */
void family_settle(struct family *family, struct profile *profile, size_t first);

void family_free(struct family *family);

#endif
