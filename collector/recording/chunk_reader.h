/* Splits the bytes of one file or one connection into whole, checked chunks.
 * Damage is skipped and counted. The caller does the reading: room, fill, then next until it
 * wants more. */
#ifndef PROF_RECORDING_CHUNK_READER_H
#define PROF_RECORDING_CHUNK_READER_H

#include "profile/profile.h"
#include "recording/cursor.h"

/* Starts as all zeros but for `losses`, which is borrowed. */
struct chunk_reader {
    struct losses *losses;
    uint8_t *buffer;
    size_t capacity;
    size_t start;
    size_t end;
    uint64_t offset_bytes;  /* Of `start`, in the whole input. */
    uint64_t skipped_bytes; /* Since the last whole chunk. */
    uint64_t wasted_bytes;  /* Checksummed in vain. */
    bool has_marker;        /* The input starts with one, or holds a whole chunk. */
};

/* Borrowed until the reader is next given room. */
struct chunk {
    struct wire_chunk_header header;
    const uint8_t *bytes; /* The header, then the stored payload. */
    size_t size_bytes;
};

enum chunk_result {
    CHUNK_WHOLE,
    CHUNK_WANTS_MORE, /* At the end of input: there is nothing left. */
    CHUNK_FOREIGN,    /* The input is not a stream. */
    CHUNK_NEWER,      /* It starts with a later version, which is in the chunk's header. */
    CHUNK_HOPELESS    /* It holds so many false markers that looking on would take too long. */
};

uint8_t *chunk_reader_room(struct chunk_reader *reader, size_t size_bytes);
void chunk_reader_fill(struct chunk_reader *reader, size_t size_bytes);
enum chunk_result chunk_reader_next(struct chunk_reader *reader, bool at_end, struct chunk *chunk);
void chunk_reader_free(struct chunk_reader *reader);

/* Empty if it is damaged. It may borrow `room`, which has WIRE_CHUNK_MAX_BYTES. */
struct cursor chunk_payload(const struct chunk *chunk, char *room);

uint32_t chunk_checksum(const struct wire_chunk_header *header, const void *stored_payload);

#endif
