/* How much of a selection was seen, and what the rest is, against totals that do not depend on
 * sampling. Every report, verdict and gate reads it from here. docs/coverage.md gives the rules. */
#ifndef PROF_COVERAGE_COVERAGE_H
#define PROF_COVERAGE_COVERAGE_H

#include "coverage/warning.h"
#include "profile/profile.h"

/* What was selected, and what was found in it. */
struct coverage_scope {
    const bool *keeps_process;
    /* Kept, but its own memory is not judged. What it may have started unseen still counts. */
    const bool *is_passed_over;
    bool is_native_only; /* No memory is asked about but that from malloc and mmap. */
    int64_t from_us;     /* On the profile's clock; INT64_MIN and INT64_MAX for open ends. */
    int64_t to_us;
    int64_t totals[TYPE_COUNT];
    int64_t samples[TYPE_COUNT];
    int64_t unsampled_us;            /* The part of the CPU total that no stack explains. */
    size_t heap_count;               /* The processes that have a heap to judge. */
    size_t unscanned_count;          /* Those of them with live blocks and no scan. */
    const struct process *unscanned; /* The first of those, or NULL. */
    size_t untraced_count;           /* Those whose scan only looked for pointers to samples. */
    const struct process *untraced;
    int64_t doubtful_bytes; /* As in struct leaks. */
};

/* All that one cause kept out of the selection. */
struct unseen {
    struct warning warning;
    const char *headline; /* For memory that no hook sees: "the Go heap was not seen". Or NULL. */
    uint32_t lacks;       /* The types whose figures are short because of it; may be none. */
    bool is_quiet;        /* Not worth a warning, unless it stands in a verdict's way. */
    bool is_unbounded;    /* Nothing says how much it is. */
    bool is_elsewhere;    /* It belongs to programs of which the profile has no stack. */
    size_t process_count;
    double time_us;          /* Summed over processes. */
    double cpu_us;           /* By the kernel's clocks. */
    double counted_cpu_us;   /* The part of cpu_us that the CPU total has, with no stack. */
    double estimated_cpu_us; /* For the time with no such clock, at the rate that was seen. */
    double dropped_samples;
    double bytes; /* Resident, and outside every heap and mapping that is seen. */
};

/* What one type lacks, in its unit. */
struct shortfall {
    double known;     /* Missing from the total, by an independent measure. */
    double estimated; /* Missing from the total, at the rate that was seen. */
    double unplaced;  /* Lost cost that could be any function's, whether or not the total has it. */
    double unsampled; /* In the total, with no stack, and not because data was lost. */
    bool is_unbounded; /* It lacks more than these, and nothing says how much. */
};

struct coverage {
    struct coverage_scope scope; /* Without its two arrays. */
    size_t process_count;
    double elapsed_us;
    double seen_us;     /* Process time for which there is data. */
    double seen_cpu_us; /* The CPU time in it. */
    bool is_stretch;    /* It is some time out of a longer run, so its totals follow its length. */
    ARRAY(struct unseen) parts; /* Gravest first. */
};

struct coverage *coverage_new(const struct profile *profile, const struct coverage_scope *scope);
void coverage_free(struct coverage *coverage);

/* The gravest part that any of the types lacks, or NULL if they are whole. */
const struct unseen *coverage_first_lack(const struct coverage *coverage, uint32_t types);

/* The headline of the gravest such part that has one, or NULL. */
const char *coverage_headline(const struct coverage *coverage, uint32_t types);

/* The part that says why a process exited with no scan for lost blocks, or NULL. In memory.c. */
const struct unseen *coverage_skipped_scan(const struct coverage *coverage);

/* The process time of the selection, seen or not. */
double coverage_process_us(const struct coverage *coverage);

/* In shortfall.c: what a type lacks in all, and because of one part. */
struct shortfall coverage_shortfall(const struct coverage *coverage, enum type_id type);
struct shortfall coverage_shortfall_of(const struct coverage *coverage, const struct unseen *part,
                                       enum type_id type);
void shortfall_add(struct shortfall *sum, const struct shortfall *more);

/* How far lost data may have moved a type's figures, as a share of each: 0 if none was lost, and
 * INFINITY if nothing says. In shortfall.c. */
double coverage_error_share(const struct coverage *coverage, enum type_id type, bool is_total);

/* Why a type could not be measured at all, or all zeros. The caller owns it. In blindness.c. */
struct warning coverage_explain_blindness(const struct profile *profile, enum type_id type);

/* For scripts: "static", "environment". NULL for none. In programs.c. */
const char *coverage_obstacle_name(enum obstacle obstacle);

#endif
