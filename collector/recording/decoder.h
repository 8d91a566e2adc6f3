/* Folds chunks into a profile as they arrive, from a file or from any number of connections.
 * The profile can be read between chunks; it then lacks only the last seconds of waiting, and the
 * CPU time that no sample caught. One decoder reads one recording. */
#ifndef PROF_RECORDING_DECODER_H
#define PROF_RECORDING_DECODER_H

#include "base/error.h"
#include "recording/chunk_reader.h"

enum { DECODER_MAX_STREAMS = 1000000, DECODER_MAX_THREADS = 4000000 };

struct decoder;

/* Borrows the profile. If that already holds a recording, this one is placed after it in time. */
struct decoder *decoder_new(struct profile *profile);

/* Damage is counted in the profile's losses. Fails only past a limit, and then for good. */
bool decoder_add(struct decoder *decoder, const struct chunk *chunk, struct error *error);

/* For a live view: gives out the CPU time that is being held until more samples come. */
void decoder_catch_up(struct decoder *decoder);

/* Settles every account, after the last chunk. */
bool decoder_finish(struct decoder *decoder, struct error *error);

void decoder_free(struct decoder *decoder);

#endif
