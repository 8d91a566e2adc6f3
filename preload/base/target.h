/* The process that the shim lives in, and the settings that it was given.
 * Start-up fills it in, and a forked child renews it; everything else only reads it. */
#ifndef PROF_BASE_TARGET_H
#define PROF_BASE_TARGET_H

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"
#include "wire/settings.h"

enum { TASK_NAME_BYTES = 16 };

struct target {
    struct settings settings;
    const char *file_path; /* The process tree's recording, absolute, or NULL. */
    const char *temporary_folder;
    const char *name;
    enum wire_runtime runtime;
    const char *arguments; /* Each ends with a zero byte. */
    size_t arguments_bytes;
    uintptr_t first_argument; /* The original, which a program overwrites with its title; or 0. */
    volatile bool *known;     /* In a page that the kernel zeroes in every copy. */
    int pid;
    int parent_pid;
    uint32_t pid_namespace;  /* Its number in /proc; 0 if that cannot be read. */
    bool has_seccomp_filter; /* From before it started. */
    uint32_t first_uid;      /* When the program started, before any fork. */
    uint64_t stream_id;
    uint64_t parent_stream_id;   /* 0 unless this process was forked. */
    uint64_t perf_map_stream_id; /* Of the process that the shim asked for a perf map; or 0. */
    uint64_t start_us;
    uint64_t start_unix_us;
    bool starts_tree;  /* No ancestor has the shim. */
    bool found_server; /* The collector in its settings is `prof serve`, which nobody named. */
    _Atomic bool is_sandboxed; /* Any system call of the shim's own may be fatal. */
};

extern PROF_HIDDEN struct target target;

/* Set while this thread runs the shim's own work, so that the hooks let it pass. */
extern PROF_HIDDEN _Thread_local bool inside_shim;

/* Gives this process a stream of its own. False when there is no memory. */
bool target_begin(void);

/* False before start-up, and in a copy of the process that the fork handlers have not seen, such
 * as one made by a bare clone. The shim does nothing there. */
static inline bool target_is_known(void)
{
    return *target.known;
}

/* Also false in a child of vfork, which shares our memory and so must change nothing.
 * Costs a system call, except in a sandbox, where such a child cannot be told apart. */
bool target_is_caller(void);

#endif
