/* Reads of the interpreter's memory that cannot fault. What is known to be mapped is read in place,
 * and the rest is copied by the kernel. */
#ifndef PROF_PYTHON_READER_H
#define PROF_PYTHON_READER_H

#include <string.h>

#include "python/layout.h"

enum python_trust { TRUST_C_STACK, TRUST_RUNTIME, TRUST_CHUNK, TRUSTS };

enum { PYTHON_WINDOW_BYTES = 5 * PAGE_BYTES };

struct python_reader {
    struct address_range trusted[TRUSTS];
    struct address_range copied;
    unsigned copies_left; /* At 0, nothing more is copied. */
    unsigned run_length;  /* Copies that followed on from the one before, since the owner last
                             cleared it. */
    uint8_t window[PYTHON_WINDOW_BYTES];
};

const uint8_t *python_reader_copy(struct python_reader *reader, uintptr_t address,
                                  size_t size_bytes);

/* NULL if they cannot be read. Borrowed until the next read. */
PROF_INLINE const uint8_t *python_reader_view(struct python_reader *reader, uintptr_t address,
                                              size_t size_bytes)
{
    for (int i = TRUSTS; i-- > 0;) {
        if (range_holds_all(reader->trusted[i], address, size_bytes))
            return (const uint8_t *)address;
    }
    return python_reader_copy(reader, address, size_bytes);
}

PROF_INLINE uint64_t python_word(const uint8_t *structure, enum python_field field)
{
    uint64_t word;
    memcpy(&word, structure + python.offsets[field], sizeof word);
    return word;
}

/* A member of the structure at that address; 0 if it cannot be read. */
PROF_INLINE uint64_t python_reader_word(struct python_reader *reader, uintptr_t structure,
                                        enum python_field field)
{
    uint64_t word = 0;
    const uint8_t *bytes =
        structure ? python_reader_view(reader, structure + python.offsets[field], sizeof word)
                  : NULL;
    if (bytes)
        memcpy(&word, bytes, sizeof word);
    return word;
}

#endif
