#include "import/fields.h"

#include <string.h>

enum { KIND_BITS = 3, KIND_MASK = 7 };
enum { KIND_VARINT = 0, KIND_FIXED_64 = 1, KIND_LENGTH = 2, KIND_FIXED_32 = 5 };

static void skip(struct cursor *in, size_t size_bytes)
{
    if (size_bytes > (size_t)(in->end - in->next))
        cursor_fail(in);
    else
        in->next += size_bytes;
}

bool fields_next(struct cursor *in, struct field *field)
{
    if (in->next == in->end)
        return false;
    uint64_t tag = cursor_number(in);
    uint64_t kind = tag & KIND_MASK;
    *field = (struct field){.number = tag >> KIND_BITS,
                            .bytes = cursor_over(in->next, 0),
                            .has_length = kind == KIND_LENGTH};
    if (kind == KIND_VARINT) {
        field->value = cursor_number(in);
        field->bytes.end = in->next;
    } else if (kind == KIND_LENGTH) {
        field->bytes = cursor_part(in, UINT64_MAX);
    } else if (kind == KIND_FIXED_64 || kind == KIND_FIXED_32) {
        skip(in, kind == KIND_FIXED_64 ? sizeof(uint64_t) : sizeof(uint32_t));
    } else {
        cursor_fail(in);
    }
    if (!field->number)
        cursor_fail(in);
    return !in->failed;
}

bool fields_gather(struct cursor in, uint64_t *values, size_t count)
{
    memset(values, 0, count * sizeof *values);
    for (struct field field; fields_next(&in, &field);) {
        if (field.number < count)
            values[field.number] = field.value;
    }
    return !in.failed;
}
