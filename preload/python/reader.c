#include "python/reader.h"

#include "base/peek.h"

/* Callers' frames lie below their callees', so most of the window looks back. A stack that keeps
 * running off its low end is deep, and gets larger copies. */
enum { AHEAD_BYTES = 256, NEAR_BYTES = 2048, FAR_PAGES = 3, FEW_COPIES = 1 };

static bool copy_from(struct python_reader *reader, uintptr_t start, uintptr_t address,
                      size_t size_bytes)
{
    size_t copied_bytes = peek_some(reader->window, start, address - start + AHEAD_BYTES);
    reader->copied = (struct address_range){start, start + copied_bytes};
    return range_holds_all(reader->copied, address, size_bytes);
}

static bool copy_around(struct python_reader *reader, uintptr_t address, size_t size_bytes)
{
    if (!reader->copies_left)
        return false;
    reader->copies_left--;
    uintptr_t page = address - address % PAGE_BYTES;
    bool follows_on = reader->copied.start - address <= PAGE_BYTES;
    reader->run_length = follows_on ? reader->run_length + 1 : reader->run_length;
    if (!follows_on || reader->run_length <= FEW_COPIES)
        return copy_from(reader, address - LESSER(address - page, NEAR_BYTES), address, size_bytes);
    return copy_from(reader, page - (uintptr_t)FAR_PAGES * PAGE_BYTES, address, size_bytes) ||
           copy_from(reader, page, address, size_bytes);
}

const uint8_t *python_reader_copy(struct python_reader *reader, uintptr_t address,
                                  size_t size_bytes)
{
    if (!range_holds_all(reader->copied, address, size_bytes) &&
        !copy_around(reader, address, size_bytes))
        return NULL;
    return reader->window + (address - reader->copied.start);
}
