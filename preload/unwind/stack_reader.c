#include "unwind/stack_reader.h"

#include "base/peek.h"

/* A frame's saved registers lie just below its return address, which is read first. */
enum { LOOK_BEHIND_BYTES = 64 };

static void show(struct stack_reader *reader, uintptr_t start, size_t size_bytes, uintptr_t shift)
{
    reader->start = start;
    reader->span_bytes = size_bytes >= sizeof(uint64_t) ? size_bytes - sizeof(uint64_t) + 1 : 0;
    reader->shift = shift;
}

void stack_reader_trust(struct stack_reader *reader, struct address_range range)
{
    show(reader, range.start, range.end - range.start, 0);
    reader->refills = 0;
}

static bool fill_from(struct stack_reader *reader, uintptr_t start, uintptr_t wanted)
{
    size_t size_bytes = peek_some(reader->window, start, reader->window_bytes);
    show(reader, start, size_bytes, (uintptr_t)reader->window - start);
    return wanted - start < reader->span_bytes;
}

bool stack_reader_refill(struct stack_reader *reader, uintptr_t address)
{
    reader->refills++;
    return fill_from(reader, address - LOOK_BEHIND_BYTES, address) ||
           fill_from(reader, address, address);
}

bool stack_reader_copy(struct stack_reader *reader, uintptr_t address)
{
    bool copied = stack_reader_refill(reader, address);
    reader->refills = 0;
    return copied;
}
