#include "recording/chunk_reader.h"

#include <lz4.h>
#include <string.h>
#include <zlib.h>

enum {
    HEADER_BYTES = sizeof(struct wire_chunk_header),
    MARKER_BYTES = sizeof(uint32_t),
    /* A damaged first chunk is followed by a whole one within this distance. */
    MAX_LEADING_BYTES = 2 * WIRE_CHUNK_MAX_BYTES,
    FREE_WASTE_BYTES = 64 * WIRE_CHUNK_MAX_BYTES,
    WASTE_PER_BYTE = 8
};

static const uint32_t marker = WIRE_MARKER;

uint32_t chunk_checksum(const struct wire_chunk_header *header, const void *stored_payload)
{
    uLong sum = crc32(0, (const Bytef *)header, offsetof(struct wire_chunk_header, checksum));
    return (uint32_t)crc32(sum, stored_payload, header->stored_bytes);
}

struct cursor chunk_payload(const struct chunk *chunk, char *room)
{
    const struct wire_chunk_header *header = &chunk->header;
    const char *stored = (const char *)chunk->bytes + sizeof *header;
    if (!(header->flags & WIRE_CHUNK_COMPRESSED))
        return cursor_over(stored, header->stored_bytes);
    int size_bytes =
        LZ4_decompress_safe(stored, room, (int)header->stored_bytes, (int)header->expanded_bytes);
    return cursor_over(room, size_bytes < 0 ? 0 : (size_t)size_bytes);
}

uint8_t *chunk_reader_room(struct chunk_reader *reader, size_t size_bytes)
{
    if (reader->start) {
        memmove(reader->buffer, reader->buffer + reader->start, reader->end - reader->start);
        reader->end -= reader->start;
        reader->start = 0;
    }
    if (reader->end + size_bytes > reader->capacity)
        reader->buffer = array_grow(reader->buffer, &reader->capacity, reader->end + size_bytes, 1);
    return reader->buffer + reader->end;
}

void chunk_reader_fill(struct chunk_reader *reader, size_t size_bytes)
{
    reader->end += size_bytes;
}

static bool is_plausible(const struct wire_chunk_header *header)
{
    return header->version == WIRE_VERSION && header->stored_bytes <= WIRE_CHUNK_MAX_BYTES &&
           header->expanded_bytes <= WIRE_CHUNK_MAX_BYTES;
}

static void advance(struct chunk_reader *reader, size_t size_bytes)
{
    reader->start += size_bytes;
    reader->offset_bytes += size_bytes;
}

static void skip_to_next_candidate(struct chunk_reader *reader)
{
    const uint8_t *here = reader->buffer + reader->start;
    size_t available = reader->end - reader->start;
    const uint8_t *found = memchr(here + 1, *(const uint8_t *)&marker, available - 1);
    size_t skipped = found ? (size_t)(found - here) : available;
    reader->skipped_bytes += skipped;
    advance(reader, skipped);
}

static enum chunk_result accept_chunk(struct chunk_reader *reader, const struct chunk *chunk)
{
    reader->losses->gaps += reader->skipped_bytes > 0;
    reader->losses->gap_bytes += reader->skipped_bytes;
    reader->skipped_bytes = 0;
    reader->has_marker = true;
    advance(reader, chunk->size_bytes);
    return CHUNK_WHOLE;
}

static enum chunk_result run_dry(struct chunk_reader *reader, bool at_end)
{
    if (!at_end)
        return CHUNK_WANTS_MORE;
    if (!reader->has_marker && reader->offset_bytes)
        return CHUNK_FOREIGN;
    reader->losses->cut_bytes += reader->skipped_bytes;
    reader->skipped_bytes = 0;
    return CHUNK_WANTS_MORE;
}

enum chunk_result chunk_reader_next(struct chunk_reader *reader, bool at_end, struct chunk *chunk)
{
    for (; reader->start < reader->end; skip_to_next_candidate(reader)) {
        size_t available = reader->end - reader->start;
        if (!reader->has_marker && reader->offset_bytes > MAX_LEADING_BYTES)
            return CHUNK_FOREIGN;
        if (available < HEADER_BYTES && !at_end)
            return CHUNK_WANTS_MORE;
        *chunk = (struct chunk){.bytes = reader->buffer + reader->start};
        if (memcmp(chunk->bytes, &marker, available < MARKER_BYTES ? available : MARKER_BYTES) != 0)
            continue;
        memcpy(&chunk->header, chunk->bytes, available < HEADER_BYTES ? available : HEADER_BYTES);
        if (reader->offset_bytes == 0) {
            reader->has_marker = true;
            if (chunk->header.version > WIRE_VERSION)
                return CHUNK_NEWER;
        }
        if (!is_plausible(&chunk->header))
            continue;
        chunk->size_bytes = (size_t)HEADER_BYTES + chunk->header.stored_bytes;
        if (available < chunk->size_bytes) {
            if (at_end)
                continue;
            return CHUNK_WANTS_MORE;
        }
        if (chunk_checksum(&chunk->header, chunk->bytes + HEADER_BYTES) == chunk->header.checksum)
            return accept_chunk(reader, chunk);
        reader->wasted_bytes += chunk->size_bytes;
        if (reader->wasted_bytes > FREE_WASTE_BYTES + WASTE_PER_BYTE * reader->offset_bytes)
            return CHUNK_HOPELESS;
    }
    return run_dry(reader, at_end);
}

void chunk_reader_free(struct chunk_reader *reader)
{
    free(reader->buffer);
    *reader = (struct chunk_reader){.losses = reader->losses};
}
