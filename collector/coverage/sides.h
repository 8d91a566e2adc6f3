/* The coverage of a comparison's two sides, and how far what they lack could move a change. */
#ifndef PROF_COVERAGE_SIDES_H
#define PROF_COVERAGE_SIDES_H

#include "coverage/coverage.h"

enum side { SIDE_BEFORE, SIDE_AFTER, SIDES };

/* Sums over one side's runs. */
struct side_coverage {
    double total;
    struct shortfall shortfall;
    double process_count;
    double process_us;
    double seen_us;
    double elapsed_us;
    bool is_partial;
    struct warning largest; /* Of the part that took most from one run; all zeros if none did. */
    double largest_amount;
};

/* All zeros is an empty one. */
struct paired_coverage {
    struct side_coverage sides[SIDES];
    size_t pair_count;
    double known_squares[SIDES]; /* Of each run's known shortfall. */
    bool follows_length;         /* The totals would be larger had the sides lasted longer. */
};

/* How much lower and higher the true change could be than the one that was seen; or INFINITY. */
struct slack {
    double down;
    double up;
};

/* For the mean of a run, scaled. */
struct slacks {
    struct slack total;
    struct slack part;   /* For any function or stack. */
    double known_before; /* What the before side's total is known to lack. */
    double worst_shift;  /* The most that the unseen parts add to the total's change; may be < 0. */
    double shift_error;  /* The standard error of that, over runs. */
    double length_ratio; /* The longer side's process time over the shorter's; 1 if it is moot. */
};

void paired_coverage_add(struct paired_coverage *paired, const struct coverage *const pair[SIDES],
                         const enum type_id types[SIDES]);
void paired_coverage_free(struct paired_coverage *paired);

/* `is_scaled` says that the scales already allow for the work that each side did. */
struct slacks paired_coverage_slacks(const struct paired_coverage *paired,
                                     const double scales[SIDES], bool is_scaled);

/* That the sides differ much in length, or why a verdict was withheld; or all zeros. The caller
 * owns it. */
struct warning paired_coverage_explain(const struct paired_coverage *paired,
                                       const struct slacks *slacks, bool is_withheld);

#endif
