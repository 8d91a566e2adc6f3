/* Stacks whose blocks are not to be reported: the user's, in LeakSanitizer's `leak:PATTERN` lines,
 * and the built-in ones. */
#ifndef PROF_ANALYSIS_SUPPRESSIONS_H
#define PROF_ANALYSIS_SUPPRESSIONS_H

#include "base/error.h"
#include "profile/code.h"

enum { SUPPRESSIONS_MAX_FILE_BYTES = 1 << 20 };

struct suppressions;

struct suppressions *suppressions_new(void);
void suppressions_free(struct suppressions *suppressions);

/* An error names the file and the line, and adds none of the file's patterns. */
bool suppressions_add_file(struct suppressions *suppressions, const char *path,
                           struct error *error);

/* For each of the code's stacks, whether a pattern matches the function, file or module of any
 * of its frames. `suppressions` may be NULL. The caller frees it. */
bool *suppressions_match_stacks(const struct suppressions *suppressions, const struct code *code);

/* Whether libc, libstdc++ or the loader allocated at this stack for its own use. */
bool suppressions_is_built_in(const struct code *code, uint32_t stack);

/* Whether a runtime such as Node or Ruby allocated it for itself, and not for a native add-on.
 * In suppressions_runtimes.c. */
bool suppressions_is_of_runtime(const struct code *code, uint32_t stack);

/* Whether a forked child abandons such blocks of its parent's on purpose. */
bool suppressions_is_dropped_at_fork(const struct code *code, uint32_t stack);

#endif
