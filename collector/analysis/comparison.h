/* Two versions of a program in one call tree, with a verdict on every change.
 * Add one pair of profiles or several, then finish it, and only then read it. It copies what it
 * needs, so each pair can be freed once it is added. docs/comparing.md gives the method. */
#ifndef PROF_ANALYSIS_COMPARISON_H
#define PROF_ANALYSIS_COMPARISON_H

#include "analysis/findings.h"
#include "analysis/fold.h"
#include "coverage/sides.h"

enum change_verdict { CHANGE_UNCLEAR, CHANGE_WORSE, CHANGE_BETTER, CHANGE_VERDICTS };

enum { SHARE_TIERS = 16 };

/* Where the intervals come from. */
enum noise { NOISE_SAMPLING, NOISE_RUNS, NOISE_UNKNOWN, NOISES };

/* A gate is undecided when what was unseen could have failed it. */
enum gate { GATE_NONE, GATE_PASSED, GATE_FAILED, GATE_UNDECIDED, GATES };

/* What a total is taken from: the sum of the selected stacks, or one of the kernel's clocks. */
enum measure { MEASURE_STACKS, MEASURE_ELAPSED, MEASURE_CPU, MEASURES };

extern const char *const gate_names[GATES];
extern const char *const measure_names[MEASURES]; /* For a sentence. */
extern const char *const side_names[SIDES];
extern const char *const change_verdict_names[CHANGE_VERDICTS];
extern const char *const noise_names[NOISES];

/* All zeros compares absolute cost. */
struct comparison_rules {
    double work[SIDES]; /* What each side's cost is divided by; 0 for nothing. */
    bool normalizes;    /* Scale the before side to the after side's total. For one pair only. */
    bool has_gate;
    double gate_share;  /* The rise of the total that fails the gate: 0.03. */
    enum measure total; /* A clock needs two pairs or more, each with its times. */
    bool adds_elapsed;  /* The gate covers elapsed time as well as the total. */
};

/* One run of a command, by the kernel's clocks. */
struct run_times {
    int64_t elapsed_us;
    int64_t cpu_us;
    bool lacks_cpu; /* A process was left running, so its CPU time could not be counted. */
};

/* One profile of a pair. */
struct comparand {
    const struct profile *profile;
    const struct fold *fold;
    const struct findings *findings; /* For its warnings and coverage; may be NULL. */
    const char *label;
    const struct selection *selection; /* The fold's, for naming its waits; may be NULL. */
    const struct run_times *times;     /* NULL for a profile that was made earlier. */
};

/* The cost of one stack in one profile. */
struct comparison_entry {
    uint32_t node;
    uint32_t pair;
    enum side side;
    struct cost cost;
};

/* One cost, over all pairs. */
struct tally {
    struct cost sides[SIDES]; /* As recorded. */
    double squares;           /* Of each pair's scaled difference. */
};

struct tallies {
    struct tally self;
    struct tally total;
};

/* Means of a run, scaled. The interval is that of after less before. */
struct change {
    double before;
    double after;
    double low; /* Both are NAN when the noise is unknown, or the unseen part has no bound. */
    double high;
    enum change_verdict verdict;
};

struct comparison {
    struct comparison_rules rules;
    struct type type;
    const char *labels[SIDES];
    size_t pair_count;
    enum noise noise;
    bool guesses_samples;  /* Bare weights were taken for counts of samples. */
    struct profile *names; /* Holds only strings, modules and functions. */
    /* Every stack of either side, with siblings in no order. A node weighs what both sides do
     * together, in no unit. Its functions have no costs. */
    struct fold *tree;
    ARRAY(struct comparison_entry) entries; /* By pair. */
    ARRAY(struct run_times) times;          /* By pair, then by side; or empty. */
    /* The same runs' off-CPU time, or NULL. It is finished and freed with this one. */
    struct comparison *waits;
    ARRAY(struct warning) warnings;
    struct paired_coverage coverage;
    struct map function_index;
    struct map node_index;

    /* The rest is filled in by comparison_finish(). */
    struct tallies *by_node;
    struct tallies *by_function;
    ARRAY(uint32_t) ranked_functions; /* Those with self cost: verdicts first, then by change. */
    ARRAY(uint32_t) ranked_stacks;    /* Nodes, likewise. */
    double scales[SIDES];
    double unseen_variances[SIDES];   /* The highest of each side's selections. */
    double total_reach;               /* The half-width of an interval, in standard errors. */
    double part_reaches[SHARE_TIERS]; /* For at least all of the total, a half, a quarter... */
    struct slacks slacks;
    struct change totals[MEASURES]; /* The clocks' are all zeros if there are no times. */
    struct change total_as_seen;    /* Of the stacks, with no allowance for what was unseen. */
    enum gate gate;
};

struct comparison *comparison_new(struct comparison_rules rules);
void comparison_free(struct comparison *comparison);

/* Both folds must be in one unit, unless the rules normalize. */
void comparison_add(struct comparison *comparison, const struct comparand pair[SIDES]);

/* Needs a pair. Call it once. In comparison_verdicts.c. */
void comparison_finish(struct comparison *comparison);

/* The change in one of by_node or by_function. In comparison_verdicts.c. */
struct change comparison_judge(const struct comparison *comparison, const struct tally *tally);

/* Whether the gate and the warnings are about that total. In comparison_totals.c, as is the next.
 */
bool comparison_is_about(const struct comparison *comparison, enum measure measure);

/* Whether any run's CPU time is incomplete. */
bool comparison_lacks_cpu(const struct comparison *comparison);

/* How many of the ranked functions of `waits` have a verdict; 0 unless elapsed time has one too. In
 * comparison_verdicts.c. */
size_t comparison_count_changed_waits(const struct comparison *comparison);

/* Adds the sides, and not the squares. In comparison_sums.c. */
void tally_add(struct tally *sum, const struct tally *more);

/* How far the verdicts can be trusted: the last step of finishing. In comparison_warnings.c. */
void comparison_add_doubts(struct comparison *comparison);

/* Repeats what a profile's own findings say of its type. In comparison_warnings.c. */
void comparison_add_warnings_of(struct comparison *comparison, const struct comparand *comparand,
                                enum side side);

#endif
