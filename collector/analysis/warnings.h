/* The parts of findings_new() that say how far a profile can be trusted.
 * Each reads the findings' numbers, and adds its warnings. */
#ifndef PROF_ANALYSIS_WARNINGS_H
#define PROF_ANALYSIS_WARNINGS_H

#include "analysis/findings.h"

/* Gives a cause to every type whose total is 0. In warnings_empty.c. */
void warnings_explain_empty(struct findings *findings, const struct profile *profile,
                            const struct query *query);

/* What is there but uncertain or unnamed. In warnings_doubts.c. */
void warnings_add_doubts(struct findings *findings, const struct profile *profile);

/* The binaries that lack names or lines. In warnings_symbols.c. */
void warnings_add_symbols(struct findings *findings, const struct profile *profile);

/* The generated code that perf maps did not name. In warnings_generated.c. */
void warnings_add_generated(struct findings *findings, const struct profile *profile);

/* That a range's ends fall where times were merged. In warnings_doubts.c. */
void warnings_add_coarse_range(struct findings *findings, const struct profile *profile,
                               const struct query *query);

/* Repeats what the coverage says is worth a warning. */
void warnings_add_unseen(struct findings *findings);

void warnings_add(struct findings *findings, const char *code, uint32_t types, char *cause,
                  const char *next_step);

#endif
