/*
 * A process tree as the jobs that it ran, such as the compilations of a build.
 * A job is a command with the few processes that it started: `cc`, with its `cc1` and `as`.
 */
#ifndef PROF_ANALYSIS_JOBS_H
#define PROF_ANALYSIS_JOBS_H

#include "analysis/query.h"
#include "profile/profile.h"

struct job {
    uint32_t process;
    int64_t start_us;
    int64_t end_us;
    int64_t cpu_us; /* With its descendants. */
};

/* The processes that share a name. */
struct program_time {
    const char *name;
    int64_t cpu_us;
    size_t process_count;
};

struct jobs {
    ARRAY(struct job) list;  /* Longest first. Empty unless several commands were started. */
    ARRAY(struct job) alone; /* Long stretches in which only that job ran, longest first. */
    ARRAY(struct program_time) programs; /* Costliest first. */
    size_t command_count;
    size_t most_at_once;
    uint32_t cores; /* That the tree could use. */
};

void jobs_find(struct jobs *jobs, const struct profile *profile, const struct query *query);
void jobs_free(struct jobs *jobs);

#endif
