/* The processes and threads of a profile. profile.h gives the rules for indices, strings and times.
 */
#ifndef PROF_PROFILE_PROCESS_H
#define PROF_PROFILE_PROCESS_H

#include "profile/scan.h"
#include "wire/wire.h"

enum process_ending {
    PROCESS_UNFINISHED,    /* Killed, or still running. */
    PROCESS_EXITED,        /* `status` is the exit status. */
    PROCESS_KILLED,        /* `status` is the signal. */
    PROCESS_EXECED,        /* Became a program that the shim was not loaded into. */
    PROCESS_LEFT,          /* The shim stopped, and the process went on. */
    PROCESS_DETACHED,      /* The collector left, and the process went on. */
    PROCESS_OUT_OF_MEMORY, /* The kernel killed it for lack of memory. */
    PROCESS_DIED,          /* It is gone, and nothing says why. */
    PROCESS_IMPORTED       /* It is from another tool's profile, which does not say. */
};

/* Why the shim could not be loaded into a program. The values are stored in recordings. */
enum obstacle {
    OBSTACLE_NONE = 0,
    OBSTACLE_STATIC = 1,
    OBSTACLE_SETUID = 2,
    OBSTACLE_FOREIGN = 3,
    OBSTACLE_ENVIRONMENT = 4,
    OBSTACLE_OTHER_USER = 5,
    OBSTACLE_UNKNOWN = 6,
    OBSTACLES
};

/* Whose a program is. profile/tools.h decides. */
enum program_kind {
    PROGRAM_OWN,    /* The user's, or not known to be the system's. */
    PROGRAM_TOOL,   /* The system's, like the rest. */
    PROGRAM_SHELL,  /* It runs the commands that it is given. */
    PROGRAM_BUILDER /* It runs the steps of a build or a test suite. */
};

/* A sender_uid that stands for more than one user. It is taken to own no file. */
#define SENDER_UID_SEVERAL (UINT32_MAX - 1)

/* One pid, from its fork through every exec. It is named after its last program. */
struct process {
    const char *name;
    const char *command; /* Its arguments as a shell would take them, with secrets masked. */
    const char *title;   /* The last that it gave itself for `ps` to show, masked too; or NULL. */
    const char *program; /* The path of the last one that was profiled, or NULL. */
    enum program_kind kind;
    enum wire_runtime runtime;
    uint32_t notes;   /* Bit 1 << wire_note for each that it sent. */
    uint32_t drops;   /* Likewise, by wire_drop_cause. */
    int64_t start_us; /* When the recording first saw it. */
    int64_t end_us;
    int64_t program_start_us; /* Its fork or last exec, which may be long before the recording. */
    int64_t program_start_unix_us;
    int64_t cpu_us;
    int64_t helper_cpu_us; /* The shim's own thread, which cpu_us leaves out. */
    int64_t peak_resident_bytes;
    /* What its parent's figure for it has beyond its last status, if has_kernel_cpu. */
    int64_t last_cpu_us;
    bool has_kernel_cpu;
    bool is_seen_from_fork; /* And has not called exec since. */
    /* These four are for a last program that was not profiled. Its CPU time is part of cpu_us,
     * and of no sample. */
    enum obstacle obstacle;
    const char *raw_program; /* Its path as it was run, or NULL. */
    int64_t missing_cpu_us;
    int64_t unprofiled_from_us;
    uint32_t pid; /* As an attached collector saw it, once that has left; until then, own_pid. */
    uint32_t parent_pid;
    uint32_t own_pid;       /* As it sees itself, in its own pid namespace. */
    uint32_t pid_namespace; /* 0 if unknown. */
    uint32_t uid;           /* As it sees itself. */
    /* The user who sent its stream, if less trusted than the collector; else 0. Files that such a
     * stream names are opened with that user's rights. */
    uint32_t sender_uid;
    uint32_t parent; /* Its index, if the profile holds it. */
    uint32_t cores;
    uint32_t cpu_hz; /* The highest that was asked for; 0 if it was always off. */
    uint32_t wall_hz;
    uint32_t gates; /* Each enum wire_gate_flag that has ever applied. */
    bool has_opened_gate;
    uint32_t context; /* Its tags. */
    enum wire_heap_mode heap_mode;
    enum process_ending ending;
    int status;
    uint32_t scan_count;                 /* Scan records read, whatever their outcome. */
    enum wire_scan_outcome scan_outcome; /* Of the last of them since exec. */
    struct scan scan;                    /* The last that was done since exec. */
};

/* What `ps` would have shown for it. */
static inline const char *process_label(const struct process *process)
{
    return process->title ? process->title : process->command;
}

static inline bool process_is_gone(const struct process *process)
{
    return process->ending == PROCESS_EXITED || process->ending == PROCESS_KILLED ||
           process->ending == PROCESS_OUT_OF_MEMORY || process->ending == PROCESS_DIED;
}

/* Each process also has one with tid 0, for cost that belongs to no known thread. */
struct thread {
    const char *name;
    int64_t start_us;
    int64_t end_us;
    uint32_t process;
    uint32_t tid;
    uint32_t real;      /* Its own index, unless it is a role (context.h). */
    uint32_t context;   /* 0 unless it is a role. */
    uint32_t next_role; /* Links a real thread and all its roles. */
};

#endif
