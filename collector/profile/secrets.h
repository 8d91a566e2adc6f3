/* Masks the parts of a command line that look like passwords, keys and tokens.
 * An argument may itself be a script or a header, so each is taken apart into words. */
#ifndef PROF_PROFILE_SECRETS_H
#define PROF_PROFILE_SECRETS_H

#include "base/text.h"

#define SECRETS_MASK "***"

/* What earlier arguments said about later ones. Starts as all zeros. */
struct secrets {
    bool value_follows;
    const char *password_flag; /* The short flag that a known program takes its password with. */
};

/* Adds the next argument to `masked`, with *** for each secret. */
void secrets_mask(struct secrets *secrets, struct text *masked, const char *argument);

#endif
