/* Bounded reads of the stack that is being unwound. One walk at a time owns a reader.
 * Memory known to be mapped is read in place, and the rest through a window that the kernel
 * fills, so a wrong rule or a fiber's stack cannot cause a fault. */
#ifndef PROF_UNWIND_STACK_READER_H
#define PROF_UNWIND_STACK_READER_H

#include <stdbool.h>
#include <string.h>

#include "base/compiler.h"
#include "base/range.h"

struct stack_reader {
    uintptr_t start;   /* The range that can be read without a system call... */
    size_t span_bytes; /* ...less the size of a word, or 0 if it is empty... */
    uintptr_t shift;   /* ...and what to add to an address in it. */
    uint8_t *window;   /* Lent by the owner. */
    size_t window_bytes;
    unsigned refills; /* Since the last call of either function below. */
};

/* The caller vouches for this range, which may be empty. */
void stack_reader_trust(struct stack_reader *reader, struct address_range range);

/* Copies what lies at and above the address into the window. False if nothing does. */
bool stack_reader_copy(struct stack_reader *reader, uintptr_t address);

bool stack_reader_refill(struct stack_reader *reader, uintptr_t address);

/* Reads only what needs no system call. */
PROF_INLINE bool stack_reader_try(const struct stack_reader *reader, uintptr_t address,
                                  uint64_t *value)
{
    if (unlikely(address - reader->start >= reader->span_bytes))
        return false;
    memcpy(value, (const void *)(address + reader->shift), sizeof *value);
    return true;
}

PROF_INLINE bool stack_reader_load(struct stack_reader *reader, uintptr_t address, uint64_t *value)
{
    return likely(stack_reader_try(reader, address, value)) ||
           (stack_reader_refill(reader, address) && stack_reader_try(reader, address, value));
}

#endif
