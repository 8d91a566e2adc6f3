/* A bounded reader of outside bytes that remembers failure.
 * After a read fails, every later one gives zero, so a caller checks `failed` once at the end. */
#ifndef PROF_RECORDING_CURSOR_H
#define PROF_RECORDING_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/numbers.h"
#include "wire/wire.h"

enum { VARINT_MAX_SHIFT = 63, MAX_STATUS = 0xff };

/* About 140 years, and 64 PiB: far above real use, and far below overflow. */
#define MAX_TIME_US (UINT64_C(1) << 52)
#define MAX_AMOUNT (UINT64_C(1) << 56)

struct cursor {
    const uint8_t *next;
    const uint8_t *end;
    int64_t base_us; /* What times are offsets from. */
    bool failed;
};

/* Borrowed from the cursor's bytes, and not ended by a zero. */
struct bytes {
    const char *start;
    size_t length;
};

static inline struct cursor cursor_over(const void *start, size_t size_bytes)
{
    return (struct cursor){.next = start, .end = (const uint8_t *)start + size_bytes};
}

static inline bool cursor_has_more(const struct cursor *in)
{
    return in->next < in->end;
}

static inline uint64_t cursor_fail(struct cursor *in)
{
    in->failed = true;
    in->next = in->end;
    return 0;
}

static inline uint64_t cursor_number(struct cursor *in)
{
    uint64_t value = 0;
    for (int shift = 0; cursor_has_more(in) && shift <= VARINT_MAX_SHIFT; shift += VARINT_BITS) {
        uint8_t byte = *in->next++;
        value |= (uint64_t)(byte & ~VARINT_MORE) << shift;
        if (!(byte & VARINT_MORE))
            return value;
    }
    return cursor_fail(in);
}

static inline uint64_t cursor_at_most(struct cursor *in, uint64_t limit)
{
    uint64_t value = cursor_number(in);
    return value <= limit ? value : cursor_fail(in);
}

static inline uint32_t cursor_u32(struct cursor *in)
{
    return (uint32_t)cursor_at_most(in, UINT32_MAX);
}

/* An exit status, or the number of a signal. */
static inline int cursor_status(struct cursor *in)
{
    return (int)cursor_at_most(in, MAX_STATUS);
}

/* A duration, a size or a count. */
static inline int64_t cursor_amount(struct cursor *in)
{
    return (int64_t)cursor_at_most(in, MAX_AMOUNT);
}

static inline int64_t cursor_zigzag(struct cursor *in, uint64_t limit)
{
    uint64_t zigzag = cursor_at_most(in, 2 * limit);
    int64_t half = (int64_t)(zigzag >> 1);
    return zigzag & 1 ? -half - 1 : half;
}

/* An amount that may be negative. */
static inline int64_t cursor_signed(struct cursor *in)
{
    return cursor_zigzag(in, MAX_AMOUNT);
}

static inline int64_t cursor_time(struct cursor *in)
{
    return in->base_us + cursor_zigzag(in, MAX_TIME_US);
}

/* A length, then that many bytes, as a cursor of their own. */
static inline struct cursor cursor_part(struct cursor *in, uint64_t max_bytes)
{
    uint64_t length = cursor_at_most(in, max_bytes);
    if (length > (uint64_t)(in->end - in->next))
        length = cursor_fail(in);
    struct cursor part = {in->next, in->next + length, in->base_us, in->failed};
    in->next += length;
    return part;
}

static inline struct bytes cursor_string(struct cursor *in)
{
    struct cursor part = cursor_part(in, WIRE_STRING_MAX_BYTES);
    return (struct bytes){(const char *)part.next, (size_t)(part.end - part.next)};
}

#endif
