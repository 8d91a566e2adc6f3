/* What a reader should be told first: what ran, where the cost is, and how far to trust it.
 * The summary, the JSON and the page all show these. Strings are clean text (base/text.h). */
#ifndef PROF_ANALYSIS_FINDINGS_H
#define PROF_ANALYSIS_FINDINGS_H

#include "analysis/idle.h"
#include "analysis/jobs.h"
#include "analysis/sites.h"
#include "analysis/spans.h"
#include "coverage/coverage.h"

struct type_findings {
    struct cost total;
    struct sites sites;   /* For wall and off-CPU, without the idle threads and the rests. */
    struct warning empty; /* Why the total is 0. Its code is NULL when it is not. */
};

struct findings {
    const char *command; /* "make -j2". */
    char *ending;        /* "exit 0", "killed by SIGSEGV". */
    char *headline;      /* "exit 0, 2.00 s elapsed, 105 ms CPU, 9 threads (8 idle ...), ...". */
    int64_t elapsed_us;
    int64_t cpu_us;
    int64_t peak_resident_bytes; /* Of the largest process. */
    size_t process_count;
    size_t thread_count;
    size_t idle_thread_count;
    struct idleness idleness;
    struct sites rests;       /* Where threads that were not idle throughout waited for work. */
    int64_t stack_samples;    /* CPU samples. */
    int64_t complete_samples; /* Those whose stack reaches the thread's entry. */
    int64_t unsampled_cpu_us;
    int64_t hidden_wait_us;
    struct type_findings types[TYPE_COUNT];
    struct groundwork groundwork; /* For selection_new_from(). */
    struct selection *selection;  /* Of the query's own type. */
    struct coverage *coverage;
    struct jobs jobs;
    struct spans spans;             /* Costliest first. */
    ARRAY(struct warning) warnings; /* Gravest first; without those in types[].empty. */
};

/* Obeys the query's filters, and covers every type. Borrows the profile's strings. */
struct findings *findings_new(const struct profile *profile, const struct query *query);
void findings_free(struct findings *findings);

/* "exit 0", "killed by SIGSEGV", "still running". The caller frees it. */
char *findings_describe_ending(enum process_ending ending, int status);

/* Steps through the warnings that bear on a set of types, starting with why any of them is empty,
 * and says nothing twice. Start *next at 0. Gives NULL after the last. */
const struct warning *findings_next_warning(const struct findings *findings, uint32_t types,
                                            size_t *next);

/* The same for leaks, starting with why some could have been missed. */
const struct warning *findings_next_leak_warning(const struct findings *findings, size_t *next);

/* One standard deviation of a figure, given that of its sampling, with what lost data adds to it.
 * It is 0 only for an exact figure, and INFINITY if nothing says how much was lost. */
double findings_error(const struct findings *findings, enum type_id type, int64_t weight,
                      double sampling_error);

#endif
