/* A verdict on each call site that has live memory, and each process's memory over time.
 * Borrows the profile's strings. Stacks, functions and processes are the profile's indices. */
#ifndef PROF_ANALYSIS_LEAKS_H
#define PROF_ANALYSIS_LEAKS_H

#include "analysis/growth.h"
#include "analysis/sites.h"
#include "analysis/suppressions.h"

/* One line of code, from one caller, in every process where it has the same verdict. What cannot
 * be summed is that of the process where it holds most. */
struct leak_site {
    struct site place; /* Its cost is the live bytes. */
    struct judgement judgement;
    double blocks;
    double blocks_variance;
    int64_t indirect_bytes; /* Lost, and pointed to by other lost blocks. */
    int64_t oldest_us;      /* Ages. */
    int64_t median_us;
    int64_t period_us;
    const char *holder; /* The global that leads to most of its bytes, or NULL. */
    uint32_t stack;     /* The heaviest. */
    uint32_t process;
    uint32_t process_count;
    bool is_mapped;
};

/* They are read less often than resident memory is. */
struct resident_parts {
    int64_t whole_bytes; /* Resident memory, when they were read. */
    int64_t allocator_bytes;
    int64_t held_bytes; /* The allocator's, beyond the live blocks. */
    int64_t mapped_bytes;
    int64_t shim_bytes;
    bool are_known;
};

/* A moment, with the latest readings by then. */
struct memory_point {
    int64_t time_us;
    int64_t live_bytes;
    int64_t resident_bytes; /* 0 before the first reading. */
    struct resident_parts parts;
};

/* Why resident memory grew, when the live heap did not. */
enum swelling { SWELLING_NONE, SWELLING_IN_ALLOCATOR, SWELLING_ELSEWHERE };

struct leak_process {
    uint32_t process;
    struct period period;
    struct judgement judgement; /* Of the whole heap. */
    struct memory_point points[GROWTH_POINTS];
    enum swelling swelling;
    int64_t swelling_bytes;
    bool is_exact; /* Every live block was recorded. */
};

struct hidden_blocks {
    int64_t bytes;
    double blocks;
};

/* The processes of one name that were not judged, being the system's tools. */
struct passed_tool {
    const char *name;
    uint32_t process_count;
};

struct leaks {
    ARRAY(struct leak_site) sites;                /* Gravest verdict first, then largest. */
    ARRAY(struct leak_process) processes;         /* Largest live heap first. */
    ARRAY(struct selected) stacks[VERDICT_COUNT]; /* The sites' bytes, by thread and stack. */
    struct hidden_blocks suppressed;              /* By the user's patterns. */
    int64_t doubtful_bytes; /* Unreferenced for over a second, yet only unsure. */
    struct hidden_blocks built_in;
    struct hidden_blocks of_runtimes;      /* Left out by --native-only. */
    bool *is_passed_over;                  /* By process. */
    ARRAY(struct passed_tool) passed_over; /* In the order in which they first ran. */
};

/* `suppressions` may be NULL. The query's type and grouping play no part. */
struct leaks *leaks_new(const struct profile *profile, const struct query *query,
                        const struct suppressions *suppressions);
void leaks_free(struct leaks *leaks);

/* The number of sites with the verdict, and their live bytes. */
size_t leaks_count(const struct leaks *leaks, enum verdict verdict);
int64_t leaks_bytes(const struct leaks *leaks, enum verdict verdict);

#endif
