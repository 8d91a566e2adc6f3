/* Starts a program that is not profiled, free of the signal settings that prof gave itself. */
#ifndef PROF_INGEST_SPAWN_H
#define PROF_INGEST_SPAWN_H

#include <sys/types.h>

/* Looks on PATH. `streams` are its stdin, stdout and stderr, or NULL for ours. Gives 0, or an error
 * number. */
int spawn_plain(pid_t *pid, char *const *arguments, const int *streams);

#endif
