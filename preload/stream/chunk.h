/* Builds records into a chunk, and seals it for sending. For the helper thread only. */
#ifndef PROF_STREAM_CHUNK_H
#define PROF_STREAM_CHUNK_H

#include <stdbool.h>
#include <stddef.h>

#include "wire/wire.h"

/* No record is longer than this. */
enum { CHUNK_RECORD_MAX_BYTES = WIRE_STRING_MAX_BYTES + 1024, CHUNK_MAX_BYTES = 64 << 10 };

/* The owner lends the buffer, and sees to it that each record has room. */
struct chunk {
    uint8_t *bytes;
    size_t size_bytes;
    size_t record_start;
    uint64_t base_us;
};

/* Borrowed until the buffer that it was sealed into is next used. */
struct sealed_chunk {
    const uint8_t *bytes;
    size_t size_bytes;
    uint32_t sequence;
    uint32_t samples;
    bool checkpoint;
};

void chunk_begin_record(struct chunk *chunk, enum wire_record_kind kind);
void chunk_add_number(struct chunk *chunk, uint64_t value);
void chunk_add_time(struct chunk *chunk, uint64_t time_us);
void chunk_add_time_from(struct chunk *chunk, uint64_t from_us, uint64_t time_us);
void chunk_add_bytes(struct chunk *chunk, const void *bytes, size_t size_bytes);
void chunk_add_text(struct chunk *chunk, const char *text);
void chunk_end_record(struct chunk *chunk);

/* Empties the chunk into a buffer with room for it and a header. */
struct sealed_chunk chunk_seal(struct chunk *chunk, uint32_t sequence, bool checkpoint,
                               uint8_t *buffer);

#endif
