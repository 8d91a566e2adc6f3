/* What the user asked of `prof serve`, and of the commands that read its store. */
#ifndef PROF_CLI_STORE_OPTIONS_H
#define PROF_CLI_STORE_OPTIONS_H

#include <stdint.h>

#define SERVE_USUAL_KEEP "7d"
#define SERVE_USUAL_SIZE "2G"

/* Each is NULL or 0 if it was not given. */
struct store_options {
    const char *folder;
    const char *socket;
    const char *group;
    int64_t keep_us;
    uint64_t max_size_bytes;
    const char *service;
    int64_t since_us; /* Unix time. */
    int64_t until_us;
};

#endif
