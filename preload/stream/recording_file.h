/* The file that a process tree records to when it has no collector. */
#ifndef PROF_STREAM_RECORDING_FILE_H
#define PROF_STREAM_RECORDING_FILE_H

#include "base/compiler.h"
#include "stream/chunk.h"

/* For the first process of a tree, at start-up: makes the file that the pattern names, and gives
 * its absolute path. Returns 0 or -errno. */
long recording_file_create(const char *pattern, char path[PATH_BYTES]);

/* For the helper: a descriptor to append to, or a negative number. */
int recording_file_open(const char *path);

/* False when the file can take no more, in which case it has been given a note that says why. */
bool recording_file_append(int fd, const struct sealed_chunk *chunk);

/* RLIMIT_FSIZE is about to become this, after which even a note may not fit. UINT64_MAX undoes it.
 */
void recording_file_expect_limit(uint64_t limit_bytes);

#endif
