/* The password or token for pushing. No error ever quotes it. */
#ifndef PROF_SERVE_PUSH_SECRET_H
#define PROF_SERVE_PUSH_SECRET_H

#include "base/error.h"
#include "serve/push_settings.h"

/* From the file, or else the environment; NULL if neither has one. The caller frees it, whether or
 * not this succeeds. */
bool push_secret_read(const struct push_settings *settings, char **secret, struct error *error);

/* Whether it is one word of printable ASCII, as a header's value must be. */
bool push_is_token(const char *string);

#endif
