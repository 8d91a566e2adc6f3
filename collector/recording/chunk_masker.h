/* Masks the secrets in a chunk's arguments. Whatever writes shims' chunks to a file calls it first,
 * since only a shim that has a file of its own masks them itself. */
#ifndef PROF_RECORDING_CHUNK_MASKER_H
#define PROF_RECORDING_CHUNK_MASKER_H

#include "recording/chunk_reader.h"
#include "recording/encoder.h"

/* Starts as all zeros. */
struct chunk_masker {
    char *expanded;
    struct encoder out;
    struct chunk chunk;
};

/* The chunk itself if it has no secret; or else a copy, which is borrowed until the next call. */
const struct chunk *chunk_masker_apply(struct chunk_masker *masker, const struct chunk *chunk);

void chunk_masker_free(struct chunk_masker *masker);

#endif
