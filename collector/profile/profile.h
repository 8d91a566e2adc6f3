/* The model: everything known about a run, with no I/O.
 * recording/ fills it, symbols/ names its locations, and the rest only read it. Things refer to
 * each other by index, and index 0 of `processes`, `threads` and `waits` is a blank that stands for
 * none. Strings follow the rules of code.h. Times are microseconds on one clock, whose zero means
 * nothing: subtract start_us. */
#ifndef PROF_PROFILE_PROFILE_H
#define PROF_PROFILE_PROFILE_H

#include "profile/code.h"
#include "profile/context.h"
#include "profile/imports.h"
#include "profile/scan.h"
#include "profile/shown.h"
#include "profile/timeline.h"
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

/* One pid, from its fork through every exec. It is named after its last program. */
struct process {
    const char *name;
    const char *command; /* Its arguments as a shell would take them, with secrets masked. */
    int64_t start_us;    /* When the recording first saw it. */
    int64_t end_us;
    int64_t program_start_us; /* Its fork or last exec, which may be long before the recording. */
    int64_t program_start_unix_us;
    int64_t cpu_us;
    int64_t helper_cpu_us; /* The shim's own thread, which cpu_us leaves out. */
    int64_t peak_resident_bytes;
    /* These three are for a last program that was not profiled. Its CPU time is part of cpu_us,
     * and of no sample. */
    enum obstacle obstacle;
    const char *raw_program; /* Its path as it was run, or NULL. */
    int64_t missing_cpu_us;
    uint32_t pid; /* As an attached collector saw it, once that has left; until then, own_pid. */
    uint32_t parent_pid;
    uint32_t own_pid;       /* As it sees itself, in its own pid namespace. */
    uint32_t pid_namespace; /* 0 if unknown. */
    uint32_t uid;           /* As it sees itself. */
    uint32_t parent;        /* Its index, if the profile holds it. */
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

/* What a waiting sample waited for. */
struct wait {
    const char *action; /* "sleep", "lock", "read", "cpu". */
    const char *object; /* A path or a socket's peer; may be empty. */
    enum wire_object_kind object_kind;
    uint32_t lock;   /* The location of a global lock. */
    uint32_t holder; /* The thread that held the lock. */
    uint32_t label;  /* The location of its "[wait: ...]" frame. */
};

/* "pipe", "socket"; empty for a kind that has no name. */
const char *wait_object_noun(enum wire_object_kind kind);

/* What `prof record` saw of its command from outside. */
struct launch {
    const char *command; /* NULL when the shim recorded alone, or recordings were merged. */
    int64_t start_us;
    int64_t end_us;
    int64_t cpu_us; /* With every descendant that was waited for. */
    uint32_t pid;
    enum obstacle obstacle;
    enum process_ending ending;
    int status;
};

/* What went wrong in looking for symbols. */
enum symbol_trouble {
    TROUBLE_DAMAGED_FILE,
    TROUBLE_SEARCH_CUT,
    TROUBLE_DEBUGINFOD,
    SYMBOL_TROUBLES
};

/* What the recording lacks. */
struct losses {
    uint64_t drops[WIRE_DROP_CAUSES];
    const char *notes[WIRE_NOTES]; /* The first such note's detail, or NULL if there was none. */
    const char *symbol_troubles[SYMBOL_TROUBLES]; /* Likewise. */
    uint64_t gaps; /* Stretches of bytes that were not a whole chunk. */
    uint64_t gap_bytes;
    uint64_t missed_chunks; /* By their sequence numbers. */
    uint64_t bad_records;
    uint64_t untraced_samples; /* They had a trace, but too many were kept already. */
    uint64_t cut_bytes;        /* An unfinished chunk at the end. */
};

struct profile {
    struct code code;
    struct timeline timeline;
    struct shown shown;
    ARRAY(struct process) processes;
    ARRAY(struct thread) threads;
    ARRAY(struct wait) waits;
    struct map wait_index;
    ARRAY(struct context) contexts;
    struct map context_index;
    struct map role_index;
    size_t trace_count;
    const char *title; /* The first that a recording was given, or NULL. */
    struct launch launch;
    struct losses losses;
    struct imports imports;
    int64_t start_us;
    int64_t end_us;
    int64_t start_unix_us;  /* start_us by the calendar; 0 if unknown. */
    double amount_total;    /* Of every weight so far, which readers bound so that sums fit. */
    size_t recording_count; /* With the imports. They follow one another in time. */
    bool has_times;
    bool is_from_store; /* A stretch of time, and not a run: its processes may well live on. */
    bool show_secrets;  /* Set it before filling the profile. */
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);

/* Each gives the new index, with blank strings and everything else zero. */
uint32_t profile_add_process(struct profile *profile, uint32_t pid);
uint32_t profile_add_thread(struct profile *profile, uint32_t process, uint32_t tid);

/* For a real thread, and so for its roles. */
void profile_name_thread(struct profile *profile, uint32_t thread, const char *name);

/* Adds it to the timeline, unless it is outside the part that is profiled. */
void profile_add_sample(struct profile *profile, const struct sample *sample);

/* The strings must be interned. Past a limit, new waits keep only their action and kind. */
uint32_t profile_wait(struct profile *profile, struct wait wait);
bool profile_keeps_wait_details(const struct profile *profile);

/* Widens start_us and end_us to take in the time. */
void profile_cover(struct profile *profile, int64_t time_us);

/* A command line from arguments that each end in a zero byte. */
const char *profile_command(struct profile *profile, const char *arguments, size_t length);

/* The indices of the processes from `first` on, each after its parent. The caller frees them. */
uint32_t *profile_processes_by_birth(const struct profile *profile, size_t first);

#endif
