#include "formats/protobuf.h"

enum { LAYOUT_BITS = 3, LAYOUT_VARINT = 0, LAYOUT_COUNTED = 2 };

void protobuf_add_number(struct text *message, unsigned field, uint64_t value)
{
    if (!value)
        return;
    text_add_varint(message, field << LAYOUT_BITS | LAYOUT_VARINT);
    text_add_varint(message, value);
}

void protobuf_add_bytes(struct text *message, unsigned field, const void *bytes, size_t length)
{
    text_add_varint(message, field << LAYOUT_BITS | LAYOUT_COUNTED);
    text_add_varint(message, length);
    text_add_bytes(message, bytes, length);
}

void protobuf_move(struct text *message, unsigned field, struct text *part)
{
    protobuf_add_bytes(message, field, part->bytes, part->length);
    text_truncate(part, 0);
}
