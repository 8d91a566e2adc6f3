/* What /proc says of another process. It chose its own name and arguments: trust neither. */
#ifndef PROF_INGEST_PROCFS_H
#define PROF_INGEST_PROCFS_H

#include <stdint.h>
#include <sys/types.h>

#include "base/namespaces.h"
#include "base/text.h"
#include "wire/control.h"

enum { PROCFS_NAME_BYTES = 64 };

struct procfs_process {
    char name[PROCFS_NAME_BYTES]; /* Raw. */
    pid_t pid;
    pid_t parent_pid;
    uid_t uid;
    int64_t age_us;
    int64_t resident_bytes;
    int wait_status; /* Once it has ended; 0 for a reader that may not inspect it. */
    bool is_stopped;
    bool has_ended;
    struct identity identity;
    /* It is not in prof's /proc, so its pids are its own, and all this is its shim's word. */
    bool is_out_of_sight;
    char told_arguments[CONTROL_ARGUMENTS_BYTES];
    size_t told_arguments_bytes;
};

/* False if there is no such process. A thread's id stands for its process. */
bool procfs_describe(pid_t pid, struct procfs_process *process);

/* 0 if it has none, or is gone. */
pid_t procfs_parent(pid_t pid);

/* These two also serve a process that is out of sight, whose program is NULL. */
void procfs_read_arguments(const struct procfs_process *process, struct text *arguments);
char *procfs_program(const struct procfs_process *process);

/* Adds what names it to prof: its pid, or PID@NAMESPACE if it is out of sight. */
void procfs_add_pid(struct text *line, const struct procfs_process *process);

/* Adds its command line as clean text, or its name if it has none. */
void procfs_add_command(struct text *line, const struct procfs_process *process, bool show_secrets);

/* Adds the user's name as clean text, or the number if there is none. */
void procfs_add_user(struct text *line, uid_t uid);

#endif
