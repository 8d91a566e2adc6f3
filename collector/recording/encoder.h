/* Builds the chunks of one stream, in memory. Starts as all zeros but for stream_id.
 * A record is its fields, then encoder_record(). The base time of every chunk is 0. */
#ifndef PROF_RECORDING_ENCODER_H
#define PROF_RECORDING_ENCODER_H

#include <stdint.h>

#include "base/text.h"

struct encoder {
    uint64_t stream_id;
    uint32_t sequence;
    struct text fields;
    struct text payload;
    struct text chunks; /* Finished, for the caller to take. */
};

/* An encoder with a random stream id. */
struct encoder encoder_start(void);

void encoder_number(struct encoder *out, uint64_t value);
void encoder_signed(struct encoder *out, int64_t value);
void encoder_time(struct encoder *out, int64_t time_us);

/* Both cut what is longer than WIRE_STRING_MAX_BYTES. */
void encoder_bytes(struct encoder *out, const void *bytes, size_t length);
void encoder_string(struct encoder *out, const char *string);

void encoder_record(struct encoder *out, uint32_t kind);

/* Ends the chunk, if it has a record. The caller keeps payloads within WIRE_CHUNK_MAX_BYTES. */
void encoder_chunk(struct encoder *out, uint8_t flags);

/* Ends it once it is a quarter of that, which leaves room for any one record. */
void encoder_chunk_if_full(struct encoder *out);

void encoder_free(struct encoder *out);

#endif
