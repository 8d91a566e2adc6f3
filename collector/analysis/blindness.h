/* Why a recording could not have seen something, whatever the program did. */
#ifndef PROF_ANALYSIS_BLINDNESS_H
#define PROF_ANALYSIS_BLINDNESS_H

#include "coverage/warning.h"
#include "profile/profile.h"

/* Why the type could not be measured at all, or all zeros. */
struct warning blindness_to_type(const struct profile *profile, enum type_id type);

/* Why lost blocks could have been missed, or all zeros. `unscanned` is the first of the judged
 * processes that have live blocks and no scan, or NULL. */
struct warning blindness_to_leaks(const struct profile *profile, size_t judged_count,
                                  const struct process *unscanned, size_t unscanned_count);

#endif
