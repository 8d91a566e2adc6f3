/* Tells the user's programs from the system's tools, such as the compiler that `make test` runs.
 * When in doubt, a program is the user's. docs/leaks.md gives the rules. */
#ifndef PROF_PROFILE_TOOLS_H
#define PROF_PROFILE_TOOLS_H

#include "profile/profile.h"

/* Each of the arguments ends with a zero byte, but the last may be cut. */
enum program_kind tools_classify(const char *program, const char *arguments, size_t length);

/* A tool that runs the user's library or script becomes the user's program. */
void tools_note_code(struct process *process, const char *path);

/* By process: whether it is a tool that only ran on the way. The caller frees it. */
bool *tools_find_incidental(const struct profile *profile);

#endif
