/* Names a wait from its system call and its object: "[wait: read pipe]". */
#ifndef PROF_RECORDING_WAIT_NAMES_H
#define PROF_RECORDING_WAIT_NAMES_H

#include "profile/profile.h"

/* The interned action of a system call. call_number is the call's plus one, or 0 for none. */
const char *wait_action(struct profile *profile, uint32_t call_number);

/* Each adds the wait's label to *stack, and sets *index to the wait. */
void wait_name(struct profile *profile, struct wait wait, uint32_t *stack, uint32_t *index);
void wait_name_plain(struct profile *profile, const char *action, uint32_t *stack, uint32_t *index);

#endif
