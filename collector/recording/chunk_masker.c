#include "recording/chunk_masker.h"

#include <string.h>

#include "base/memory.h"
#include "recording/own_records.h"
#include "wire/secrets.h"

/* How much longer a record's two lengths can get. */
enum { LENGTHS_GROWTH_BYTES = 4 };

/* The fields before a record's arguments, 'n' for a number and 's' for a string; or NULL. */
static const char *fields_before_arguments(uint64_t kind)
{
    switch (kind) {
    case WIRE_PROCESS:
        return "nnnnnnnnns";
    case WIRE_PROGRAM:
        return "nnns";
    case WIRE_TITLE:
        return "";
    case OWN_LAUNCH:
        return "nnnn";
    default:
        return NULL;
    }
}

static void add_between(struct text *text, const uint8_t *start, const uint8_t *end)
{
    text_add_bytes(text, start, (size_t)(end - start));
}

/* False, with no field written, if the record has no secret. */
static bool write_masked_fields(struct encoder *out, const char *layout, struct cursor fields,
                                size_t spare_bytes)
{
    const uint8_t *start = fields.next;
    for (; *layout; layout++) {
        if (*layout == 'n')
            cursor_number(&fields);
        else
            cursor_string(&fields);
    }
    const uint8_t *before = fields.next;
    struct bytes arguments = cursor_string(&fields);
    if (fields.failed)
        return false;
    char masked[WIRE_STRING_MAX_BYTES];
    size_t length = secrets_mask(arguments.start, arguments.length, masked, sizeof masked);
    if (length == arguments.length && memcmp(masked, arguments.start, length) == 0)
        return false;
    /* A mask can be longer than its secret, and a full chunk must not grow. */
    if (length > arguments.length && length - arguments.length + LENGTHS_GROWTH_BYTES > spare_bytes)
        length = arguments.length;
    add_between(&out->fields, start, before);
    encoder_bytes(out, masked, length);
    add_between(&out->fields, fields.next, fields.end);
    return true;
}

const struct chunk *chunk_masker_apply(struct chunk_masker *masker, const struct chunk *chunk)
{
    if (!masker->expanded)
        masker->expanded = memory_resize(NULL, WIRE_CHUNK_MAX_BYTES, 1);
    struct encoder *out = &masker->out;
    struct cursor in = chunk_payload(chunk, masker->expanded);
    const uint8_t *copied = in.next;
    cursor_number(&in); /* The base time. */
    while (cursor_has_more(&in)) {
        const uint8_t *record = in.next;
        uint64_t kind = cursor_number(&in);
        struct cursor fields = cursor_part(&in, WIRE_CHUNK_MAX_BYTES);
        const char *layout = fields_before_arguments(kind);
        size_t spare_bytes = WIRE_CHUNK_MAX_BYTES - out->payload.length - (size_t)(in.end - copied);
        if (!layout || !write_masked_fields(out, layout, fields, spare_bytes))
            continue;
        add_between(&out->payload, copied, record);
        encoder_record(out, (uint32_t)kind);
        copied = in.next;
    }
    if (!out->payload.length)
        return chunk;
    add_between(&out->payload, copied, in.end);
    out->stream_id = chunk->header.stream_id;
    out->sequence = chunk->header.sequence;
    text_truncate(&out->chunks, 0);
    encoder_chunk(out, chunk->header.flags & ~WIRE_CHUNK_COMPRESSED);
    masker->chunk = *chunk;
    masker->chunk.bytes = (const uint8_t *)out->chunks.bytes;
    masker->chunk.size_bytes = out->chunks.length;
    memcpy(&masker->chunk.header, out->chunks.bytes, sizeof masker->chunk.header);
    return &masker->chunk;
}

void chunk_masker_free(struct chunk_masker *masker)
{
    free(masker->expanded);
    encoder_free(&masker->out);
}
