#include "python/reader.h"

#include "base/peek.h"

/* Callers' frames lie below their callees', so most of the window looks back. */
enum { AHEAD_BYTES = 256 };

const uint8_t *python_reader_copy(struct python_reader *reader, uintptr_t address,
                                  size_t size_bytes)
{
    if (!range_holds_all(reader->copied, address, size_bytes)) {
        uintptr_t start = address - LESSER(address % PAGE_BYTES, PYTHON_WINDOW_BYTES - AHEAD_BYTES);
        reader->copied = (struct address_range){
            start, start + peek_some(reader->window, start, address - start + AHEAD_BYTES)};
    }
    return range_holds_all(reader->copied, address, size_bytes)
               ? reader->window + (address - reader->copied.start)
               : NULL;
}
