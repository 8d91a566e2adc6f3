/* Takes chunks as they arrive: appends each to a file, and folds it into a profile.
 * Both get the same chunks, so a later report agrees with the summary. */
#ifndef PROF_INGEST_RECORDER_H
#define PROF_INGEST_RECORDER_H

#include "recording/chunk_masker.h"
#include "recording/decoder.h"
#include "recording/encoder.h"

struct recorder {
    struct profile *profile;
    struct decoder *decoder;
    struct encoder own; /* Write the collector's records here, then call recorder_add_own(). */
    struct chunk_masker masker; /* Unused if the profile shows secrets. */
    int descriptor;
    uint64_t size_bytes;
    uint64_t max_size_bytes;
    bool is_full;    /* It takes no more from shims. */
    bool has_failed; /* `failure` says why. */
    bool cannot_write;
    struct error failure;
};

/* Borrows the profile and the descriptor, which is -1 to keep no file. */
void recorder_init(struct recorder *recorder, struct profile *profile, int descriptor,
                   uint64_t max_size_bytes);
void recorder_free(struct recorder *recorder);

/* An intake_receiver, whose context is the recorder. */
void recorder_receive(void *context, const struct chunk *chunk);

/* An intake_announcer, likewise. */
void recorder_note_sender(void *context, uint64_t stream_id, uint32_t uid);

void recorder_add_own(struct recorder *recorder);

/* Settles the profile, after the last chunk. */
void recorder_finish(struct recorder *recorder);

/* Appends the profile's symbols, if the size limit leaves room for them. */
void recorder_store_symbols(struct recorder *recorder);

#endif
