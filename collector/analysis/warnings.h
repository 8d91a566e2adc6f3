/* The parts of findings_new() that say how far a profile can be trusted.
 * Each reads the findings' numbers, and adds its warnings. */
#ifndef PROF_ANALYSIS_WARNINGS_H
#define PROF_ANALYSIS_WARNINGS_H

#include "analysis/findings.h"

/* Sets of types that a warning can bear on. */
enum {
    ON_CPU = 1 << TYPE_CPU,
    ON_WAITS = 1 << TYPE_WALL | 1 << TYPE_OFFCPU,
    ON_RUNNING = 1 << TYPE_CPU | 1 << TYPE_WALL,
    ON_ALLOCATED = 1 << TYPE_ALLOC | 1 << TYPE_ALLOC_COUNT | 1 << TYPE_SHORT_LIVED,
    ON_LIVE =
        1 << TYPE_LIVE | 1 << TYPE_LIVE_COUNT | 1 << TYPE_PEAK | 1 << TYPE_LOST | 1 << TYPE_GROWING,
    ON_MAPPED = 1 << TYPE_MAPPED | 1 << TYPE_GROWING,
    ON_HEAP = ON_ALLOCATED | ON_LIVE,
    ON_ALL = (1 << TYPE_COUNT) - 1
};

/* Gives a cause to every type whose total is 0. In warnings_empty.c. */
void warnings_explain_empty(struct findings *findings, const struct profile *profile,
                            const struct query *query);

/* Why lost blocks could have been missed, or all zeros. `unscanned` is the first of the judged
 * processes that have live blocks and no scan, or NULL. In warnings_empty.c. */
struct warning warning_for_leak_gap(const struct profile *profile, size_t judged_count,
                                    const struct process *unscanned, size_t unscanned_count);

/* What is missing from the recording. In warnings_losses.c. */
void warnings_add_losses(struct findings *findings, const struct profile *profile);

/* The processes that died, or have no end. In warnings_endings.c. */
void warnings_add_endings(struct findings *findings, const struct profile *profile);

/* The programs that ran without the shim. In warnings_children.c. */
void warnings_add_unprofiled(struct findings *findings, const struct profile *profile);

/* What is there but uncertain or unnamed. In warnings_doubts.c. */
void warnings_add_doubts(struct findings *findings, const struct profile *profile);

/* The binaries that lack names or lines. In warnings_symbols.c. */
void warnings_add_symbols(struct findings *findings, const struct profile *profile);

/* The generated code that perf maps did not name. In warnings_generated.c. */
void warnings_add_generated(struct findings *findings, const struct profile *profile);

/* That a range's ends fall where times were merged. In warnings_doubts.c. */
void warnings_add_coarse_range(struct findings *findings, const struct profile *profile,
                               const struct query *query);

/* The warning for one of the shim's notes, which the profile must hold. The caller owns it. */
struct warning warning_for_note(const struct profile *profile, enum wire_note note);

/* Takes the cause, which was allocated, and copies the next step. */
struct warning warning_make(const char *code, uint32_t types, char *cause, const char *next_step);
void warning_free(struct warning *warning);
void warnings_add(struct findings *findings, const char *code, uint32_t types, char *cause,
                  const char *next_step);

#endif
