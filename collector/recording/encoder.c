#include "recording/encoder.h"

#include <lz4.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "recording/chunk_reader.h"
#include "recording/cursor.h"

struct encoder encoder_start(void)
{
    struct encoder out = {0};
    if (getrandom(&out.stream_id, sizeof out.stream_id, GRND_NONBLOCK) < 0)
        out.stream_id = hash_mix(0, (uint64_t)getpid());
    return out;
}

void encoder_number(struct encoder *out, uint64_t value)
{
    text_add_varint(&out->fields, value);
}

void encoder_signed(struct encoder *out, int64_t value)
{
    encoder_number(out, zigzag_from(value));
}

void encoder_time(struct encoder *out, int64_t time_us)
{
    encoder_signed(out, time_us);
}

void encoder_bytes(struct encoder *out, const void *bytes, size_t length)
{
    if (length > WIRE_STRING_MAX_BYTES)
        length = WIRE_STRING_MAX_BYTES;
    encoder_number(out, length);
    text_add_bytes(&out->fields, bytes, length);
}

void encoder_string(struct encoder *out, const char *string)
{
    encoder_bytes(out, string, strlen(string));
}

void encoder_record(struct encoder *out, uint32_t kind)
{
    if (!out->payload.length)
        text_add_varint(&out->payload, 0);
    text_add_varint(&out->payload, kind);
    text_add_varint(&out->payload, out->fields.length);
    text_add_bytes(&out->payload, out->fields.bytes, out->fields.length);
    text_truncate(&out->fields, 0);
}

void encoder_chunk(struct encoder *out, uint8_t flags)
{
    int expanded_bytes = (int)out->payload.length;
    if (!expanded_bytes)
        return;
    char *packed = memory_resize(NULL, out->payload.length, 1);
    int packed_bytes =
        LZ4_compress_default(out->payload.bytes, packed, expanded_bytes, expanded_bytes);
    const char *stored = packed_bytes ? packed : out->payload.bytes;
    struct wire_chunk_header header = {
        .marker = WIRE_MARKER,
        .version = WIRE_VERSION,
        .flags = flags | (packed_bytes ? WIRE_CHUNK_COMPRESSED : 0),
        .stream_id = out->stream_id,
        .sequence = out->sequence++,
        .stored_bytes = (uint32_t)(packed_bytes ? packed_bytes : expanded_bytes),
        .expanded_bytes = (uint32_t)expanded_bytes,
    };
    header.checksum = chunk_checksum(&header, stored);
    text_add_bytes(&out->chunks, &header, sizeof header);
    text_add_bytes(&out->chunks, stored, header.stored_bytes);
    text_truncate(&out->payload, 0);
    free(packed);
}

void encoder_chunk_if_full(struct encoder *out)
{
    if (out->payload.length >= WIRE_CHUNK_MAX_BYTES / 4)
        encoder_chunk(out, 0);
}

void encoder_free(struct encoder *out)
{
    text_free(&out->fields);
    text_free(&out->payload);
    text_free(&out->chunks);
}
