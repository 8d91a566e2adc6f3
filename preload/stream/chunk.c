#include "stream/chunk.h"

#include <lz4.h>
#include <string.h>

#include "base/clock.h"
#include "base/target.h"

#define CRC_POLYNOMIAL UINT32_C(0xedb88320)

enum { VARINT_BITS = 7, VARINT_MORE = 0x80, VARINT_MAX_BYTES = 10, BYTE_VALUES = 256 };

static size_t encode_number(uint8_t *bytes, uint64_t value)
{
    size_t length = 0;
    for (; value >= VARINT_MORE; value >>= VARINT_BITS)
        bytes[length++] = (uint8_t)value | VARINT_MORE;
    bytes[length++] = (uint8_t)value;
    return length;
}

void chunk_add_number(struct chunk *chunk, uint64_t value)
{
    chunk->size_bytes += encode_number(chunk->bytes + chunk->size_bytes, value);
}

void chunk_add_time_from(struct chunk *chunk, uint64_t from_us, uint64_t time_us)
{
    uint64_t doubled = (time_us - from_us) << 1;
    chunk_add_number(chunk, time_us >= from_us ? doubled : ~doubled);
}

void chunk_add_time(struct chunk *chunk, uint64_t time_us)
{
    chunk_add_time_from(chunk, chunk->base_us, time_us);
}

void chunk_add_bytes(struct chunk *chunk, const void *bytes, size_t size_bytes)
{
    size_bytes = LESSER(size_bytes, WIRE_STRING_MAX_BYTES);
    chunk_add_number(chunk, size_bytes);
    memcpy(chunk->bytes + chunk->size_bytes, bytes, size_bytes);
    chunk->size_bytes += size_bytes;
}

void chunk_add_text(struct chunk *chunk, const char *text)
{
    chunk_add_bytes(chunk, text, strlen(text));
}

/* One byte is left for the length, which is nearly always enough. */
void chunk_begin_record(struct chunk *chunk, enum wire_record_kind kind)
{
    if (chunk->size_bytes == 0) {
        chunk->base_us = clock_now_us();
        chunk_add_number(chunk, chunk->base_us);
    }
    chunk_add_number(chunk, kind);
    chunk->record_start = ++chunk->size_bytes;
}

void chunk_end_record(struct chunk *chunk)
{
    uint8_t length[VARINT_MAX_BYTES];
    uint8_t *fields = chunk->bytes + chunk->record_start;
    size_t fields_bytes = chunk->size_bytes - chunk->record_start;
    size_t extra_bytes = encode_number(length, fields_bytes) - 1;
    if (extra_bytes)
        memmove(fields + extra_bytes, fields, fields_bytes);
    memcpy(fields - 1, length, extra_bytes + 1);
    chunk->size_bytes += extra_bytes;
}

static uint32_t crc_add(uint32_t crc, const void *data, size_t size_bytes)
{
    static uint32_t table[BYTE_VALUES];
    for (uint32_t value = 0; value < BYTE_VALUES && !table[BYTE_VALUES - 1]; value++) {
        uint32_t entry = value;
        for (int bit = 0; bit < __CHAR_BIT__; bit++)
            entry = entry >> 1 ^ (entry & 1 ? CRC_POLYNOMIAL : 0);
        table[value] = entry;
    }
    const uint8_t *bytes = data;
    crc = ~crc;
    for (size_t i = 0; i < size_bytes; i++)
        crc = table[(uint8_t)crc ^ bytes[i]] ^ crc >> __CHAR_BIT__;
    return ~crc;
}

struct sealed_chunk chunk_seal(struct chunk *chunk, uint32_t sequence, bool checkpoint,
                               uint8_t *buffer)
{
    static LZ4_stream_t compressor;
    struct wire_chunk_header header = {.marker = WIRE_MARKER,
                                       .version = WIRE_VERSION,
                                       .flags = checkpoint ? WIRE_CHUNK_CHECKPOINT : 0,
                                       .stream_id = target.stream_id,
                                       .sequence = sequence,
                                       .stored_bytes = (uint32_t)chunk->size_bytes,
                                       .expanded_bytes = (uint32_t)chunk->size_bytes};
    uint8_t *payload = buffer + sizeof header;
    int compressed_bytes =
        LZ4_compress_fast_extState(&compressor, (const char *)chunk->bytes, (char *)payload,
                                   (int)chunk->size_bytes, (int)chunk->size_bytes - 1, 1);
    if (compressed_bytes > 0) {
        header.flags |= WIRE_CHUNK_COMPRESSED;
        header.stored_bytes = (uint32_t)compressed_bytes;
    } else {
        memcpy(payload, chunk->bytes, chunk->size_bytes);
    }
    size_t checked_bytes = offsetof(struct wire_chunk_header, checksum);
    memcpy(buffer, &header, sizeof header);
    uint32_t checksum = crc_add(crc_add(0, buffer, checked_bytes), payload, header.stored_bytes);
    memcpy(buffer + checked_bytes, &checksum, sizeof checksum);
    chunk->size_bytes = 0;
    return (struct sealed_chunk){.bytes = buffer,
                                 .size_bytes = sizeof header + header.stored_bytes,
                                 .sequence = sequence,
                                 .checkpoint = checkpoint};
}
