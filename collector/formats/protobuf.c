#include "formats/protobuf.h"

enum { VARINT_BITS = 7, VARINT_MORE = 0x80, VARINT_MAX_BYTES = 10 };
enum { LAYOUT_BITS = 3, LAYOUT_VARINT = 0, LAYOUT_COUNTED = 2 };

void protobuf_add_varint(struct text *message, uint64_t value)
{
    uint8_t bytes[VARINT_MAX_BYTES];
    size_t length = 0;
    for (; value >= VARINT_MORE; value >>= VARINT_BITS)
        bytes[length++] = (uint8_t)(value | VARINT_MORE);
    bytes[length++] = (uint8_t)value;
    text_add_bytes(message, bytes, length);
}

void protobuf_add_number(struct text *message, unsigned field, uint64_t value)
{
    if (!value)
        return;
    protobuf_add_varint(message, field << LAYOUT_BITS | LAYOUT_VARINT);
    protobuf_add_varint(message, value);
}

void protobuf_add_bytes(struct text *message, unsigned field, const void *bytes, size_t length)
{
    protobuf_add_varint(message, field << LAYOUT_BITS | LAYOUT_COUNTED);
    protobuf_add_varint(message, length);
    text_add_bytes(message, bytes, length);
}

void protobuf_move(struct text *message, unsigned field, struct text *part)
{
    protobuf_add_bytes(message, field, part->bytes, part->length);
    text_truncate(part, 0);
}
