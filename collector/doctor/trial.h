/* Runs one of the system's own programs, to see what it says. Private to this folder. */
#ifndef PROF_DOCTOR_TRIAL_H
#define PROF_DOCTOR_TRIAL_H

#include "base/text.h"

/* Gives its wait status, or -1 with errno set, and adds its stdout and stderr to `output`.
 * Of prof's environment it gets only LD_LIBRARY_PATH. Both lists end with NULL. */
int trial_run(const char *const *arguments, const char *const *variables, struct text *output);

#endif
