/* What the shim takes from the environment at start-up. */
#ifndef PROF_HOOKS_ENVIRONMENT_H
#define PROF_HOOKS_ENVIRONMENT_H

#include <stdbool.h>
#include <stdint.h>

/* Fills in the target's settings, name and arguments. first_sp points at the argument count,
 * or is 0 if libc does not say where that is. */
void environment_read(uintptr_t first_sp);
void environment_report_bad_settings(void);

bool environment_names_output(void);

/* NULL if it is unset or empty. A copy, because programs that set their title write over the
 * original. */
const char *environment_copy(const char *name);

#endif
