/* What can be told about a command's file before it runs. */
#ifndef PROF_INGEST_PROGRAM_H
#define PROF_INGEST_PROGRAM_H

#include "profile/profile.h"

/* The file that the name stands for on PATH, or NULL. The caller frees it. */
char *program_find(const char *name);

/* Why the shim cannot be preloaded into it, if there is a reason. */
enum obstacle program_obstacle(const char *path);

/* Looks at the file of each program that was not profiled for no known reason. */
void program_explain_unprofiled(struct profile *profile);

#endif
