/* Recordings on disk: reading one into a profile, and adding chunks to one. */
#ifndef PROF_RECORDING_FILE_H
#define PROF_RECORDING_FILE_H

#include "base/error.h"
#include "profile/profile.h"
#include "recording/input.h"

/* Reads as far as the recording is whole. */
bool recording_read_input(struct profile *profile, struct input *input, struct error *error);

/* Whether the file starts as a recording does. */
bool recording_is_at(const char *path);

/* Writes each chunk with one call, so that other writers' chunks never split it. Sets errno. */
bool recording_write_chunks(int descriptor, const void *chunks, size_t size_bytes);

/* Appends the symbols that the recording lacks, if it is a whole, regular file that the user owns
 * and can write. Otherwise it does nothing: the symbols can be read again from the binaries. */
void recording_store_symbols(struct profile *profile, const char *path);

#endif
