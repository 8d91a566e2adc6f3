/* Fetches files by build id from the servers in DEBUGINFOD_URLS, through libdebuginfod and its
 * cache. Each call blocks, so it is only for the end of a command. */
#ifndef PROF_SYMBOLS_DEBUGINFOD_H
#define PROF_SYMBOLS_DEBUGINFOD_H

#include "profile/code.h"

enum debuginfod_file { DEBUGINFOD_DEBUG_FILE, DEBUGINFOD_BINARY, DEBUGINFOD_FILES };

/* Called as a download goes on, and with a NULL name when it is over. The total may be 0. */
typedef void debuginfod_progress(const char *module_name, int64_t done_bytes, int64_t total_bytes);

struct debuginfod;

/* NULL unless DEBUGINFOD_URLS is set. */
struct debuginfod *debuginfod_new(debuginfod_progress *show_progress);
void debuginfod_free(struct debuginfod *servers);

/* A descriptor, or -1. The caller must check what it was given. */
int debuginfod_fetch(struct debuginfod *servers, enum debuginfod_file file,
                     const struct module *module);

/* Why it stopped asking, or NULL if it has not. Borrowed. */
const char *debuginfod_failure(const struct debuginfod *servers);

#endif
