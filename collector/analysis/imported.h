/* What can truly be said of a profile that holds other tools' files. Each function takes any
 * profile, and changes nothing for one that has only recordings. */
#ifndef PROF_ANALYSIS_IMPORTED_H
#define PROF_ANALYSIS_IMPORTED_H

#include "analysis/findings.h"

/* Whether some file measures the type. */
bool imported_holds(const struct profile *profile, enum type_id type);

/* Whether it holds no recording. */
bool imported_is_all(const struct profile *profile);

/* Whether the number of samples behind the type is known, and with it the error. */
bool imported_counts_samples(const struct profile *profile, enum type_id type);

bool imported_knows_elapsed(const struct profile *profile);

/* The type's row of the table, with an event's own name as its title. */
struct type imported_type(const struct profile *profile, enum type_id type);

/* Gives the query the files' own default type, unless it asks for one. A file that measures work
 * in some other way answers for CPU time. */
void imported_choose_type(struct profile *profile, struct query *query);

/* Refuses a range of time that the files cannot answer. */
bool imported_check_range(const struct profile *profile, const struct query *query,
                          struct error *error);

/* Replaces the findings that only a recording can support. */
void imported_revise(struct findings *findings, const struct profile *profile,
                     const struct query *query);

/* Why a type is empty; all zeros if the reason is not the files'. In warnings_imports.c. */
struct warning imported_explain_empty(const struct profile *profile, const struct query *query,
                                      enum type_id type);
void imported_add_warnings(struct findings *findings, const struct profile *profile);

/* Adds the names of the types that the files hold: "cpu, events (cycles)". */
void imported_list_types(struct text *list, const struct profile *profile, uint32_t types);

#endif
