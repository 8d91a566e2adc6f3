/* Where and how to push. Strings are borrowed; whatever is 0 or NULL was not given. */
#ifndef PROF_SERVE_PUSH_SETTINGS_H
#define PROF_SERVE_PUSH_SETTINGS_H

#include <stddef.h>
#include <stdint.h>

#define PUSH_SECRET_VARIABLE "PROF_PUSH_SECRET"

struct push_settings {
    const char *url;
    const char *secret_file;
    const char *user; /* With one, the secret is a password; with none, a bearer token. */
    const char *tenant;
    int64_t every_us;
    uint64_t backlog_bytes;
    size_t max_series;
};

#endif
