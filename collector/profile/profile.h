/* The model: everything known about a run, with no I/O.
 * recording/ fills it, symbols/ names its locations, and the rest only read it. Things refer to
 * each other by index, and index 0 of `processes`, `threads` and `waits` is a blank that stands for
 * none. Strings follow the rules of code.h. Times are microseconds on one clock, whose zero means
 * nothing: subtract start_us. */
#ifndef PROF_PROFILE_PROFILE_H
#define PROF_PROFILE_PROFILE_H

#include "profile/code.h"
#include "profile/context.h"
#include "profile/holes.h"
#include "profile/imports.h"
#include "profile/process.h"
#include "profile/shown.h"
#include "profile/timeline.h"
#include "profile/wait.h"
#include "wire/wire.h"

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
    bool was_stopped;        /* By the SIGINT that prof sends when a load has run to its end. */
    uint32_t survivor_count; /* The processes of its tree that were still running at its end. */
    uint32_t survivor_pid;   /* These two are the oldest one's. */
    const char *survivor_name;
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
    struct holes holes;
    struct imports imports;
    int64_t start_us;
    int64_t end_us;
    int64_t start_unix_us;  /* start_us by the calendar; 0 if unknown. */
    double amount_total;    /* Of every weight so far, which readers bound so that sums fit. */
    size_t recording_count; /* With the imports. They follow one another in time. */
    uint32_t sender_uid;    /* As for a process, but of them all. */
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

/* The same for CPU time that a clock saw and no sample did. Fill in all but its stack and variance.
 */
void profile_add_unsampled(struct profile *profile, struct sample sample);

/* The strings must be interned. Past a limit, new waits keep only their action and kind. */
uint32_t profile_wait(struct profile *profile, struct wait wait);
bool profile_keeps_wait_details(const struct profile *profile);

/* Widens start_us and end_us to take in the time. */
void profile_cover(struct profile *profile, int64_t time_us);

/* Gives it a date from what the calendar read at one time, unless it has one. */
void profile_date(struct profile *profile, int64_t time_us, int64_t unix_us);

/* A command line from arguments that each end in a zero byte. */
const char *profile_command(struct profile *profile, const char *arguments, size_t length);

/* A process's title as it is shown. */
const char *profile_process_title(struct profile *profile, const char *title, size_t length);

/* The indices of the processes from `first` on, each after its parent. The caller frees them. */
uint32_t *profile_processes_by_birth(const struct profile *profile, size_t first);

#endif
