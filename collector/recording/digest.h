/* A profile's sums as records, which are smaller and quicker to read than the streams behind them.
 * The store's slices are made of them, and docs/store-format.md gives their fields. A digest has
 * one heap for each process, and no scans, peaks or launch. */
#ifndef PROF_RECORDING_DIGEST_H
#define PROF_RECORDING_DIGEST_H

#include "profile/profile.h"
#include "recording/cursor.h"
#include "recording/encoder.h"

enum digest_record_kind {
    DIGEST_START = 96,
    DIGEST_MODULE = 97,
    DIGEST_LOCATIONS = 98,
    DIGEST_STACKS = 99,
    DIGEST_CONTEXT = 100,
    DIGEST_PROCESS = 101,
    DIGEST_THREAD = 102,
    DIGEST_WAIT = 103,
    DIGEST_SAMPLES = 104,
    DIGEST_HEAP_WITHOUT_VARIANCES = 105,
    DIGEST_RESIDENTS = 106,
    DIGEST_LOSSES = 107,
    DIGEST_HEAP = 108,
    DIGEST_HOLES = 109,
    DIGEST_PRESENCES = 110,
    DIGEST_FOOTPRINTS = 111,
    DIGEST_KINDS_END
};

enum digest_location_kind { DIGEST_CODE = 0, DIGEST_DATA = 1, DIGEST_LABEL = 2, DIGEST_SCRIPT = 3 };

enum digest_table {
    DIGEST_TABLE_MODULES,
    DIGEST_TABLE_LOCATIONS,
    DIGEST_TABLE_STACKS,
    DIGEST_TABLE_CONTEXTS,
    DIGEST_TABLE_PROCESSES,
    DIGEST_TABLE_HEAPS, /* By process. */
    DIGEST_TABLE_THREADS,
    DIGEST_TABLE_WAITS,
    DIGEST_TABLES
};

/* Starts as all zeros but for `profile`, which is borrowed. */
struct digest_reader {
    struct profile *profile;
    bool has_started;
    int64_t start_us;
    ARRAY(uint32_t) indices[DIGEST_TABLES]; /* The profile's, in the order of their records. */
};

/* Writes all of it, symbols included. Process i must own heap i - 1. */
void digest_write(struct encoder *out, struct profile *profile);

void digest_read_record(struct digest_reader *reader, uint64_t kind, struct cursor *in);
void digest_reader_free(struct digest_reader *reader);

#endif
