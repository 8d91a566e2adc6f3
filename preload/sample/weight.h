/* The arithmetic of sampling allocations by bytes.
 * It is all in integers: floating point would touch the target's exception flags, and its rounding
 * mode could give one block different weights when allocated and when freed. */
#ifndef PROF_SAMPLE_WEIGHT_H
#define PROF_SAMPLE_WEIGHT_H

#include <stdint.h>

#include "base/compiler.h"
#include "wire/wire.h"

#define WEIGHT_MAX_MEAN_BYTES (UINT64_C(1) << 32)
/* A block this large is recorded whatever the mean. One alone can explain a process's memory, and
 * a burst elsewhere must not hide it. */
#define WEIGHT_CERTAIN_BYTES (UINT64_C(64) << 20)

/* Some sampled blocks, and what they stand for. */
struct heap_amount {
    uint64_t samples;
    uint64_t sampled_bytes;
    uint64_t bytes;
    uint64_t scaled_blocks; /* Times WIRE_BLOCK_SCALE. */
    /* Of those two. They are summed block by block, so a free takes away just what its allocation
     * added, however sizes and rates are mixed. */
    __uint128_t bytes_variance;
    __uint128_t scaled_blocks_variance;
};

PROF_INLINE struct heap_amount weight_of_certain_block(uint64_t size_bytes)
{
    return (struct heap_amount){1, size_bytes, size_bytes, WIRE_BLOCK_SCALE, 0, 0};
}

/* What one sampled block stands for. A block covers size + 1 bytes of the countdown, so that an
 * empty one can be sampled too. `dither` is a random word that stays with the block: rounding to
 * the nearest would move a million equal blocks all the same way. */
struct heap_amount weight_estimate(uint64_t size_bytes, uint64_t mean_bytes, uint64_t dither);

PROF_INLINE void amount_add(struct heap_amount *sum, struct heap_amount more)
{
    sum->samples += more.samples;
    sum->sampled_bytes += more.sampled_bytes;
    sum->bytes += more.bytes;
    sum->scaled_blocks += more.scaled_blocks;
    sum->bytes_variance += more.bytes_variance;
    sum->scaled_blocks_variance += more.scaled_blocks_variance;
}

struct heap_amount amount_less(struct heap_amount whole, struct heap_amount part);

/* Bytes until the next sample: exponential, with this mean. */
uint64_t weight_draw_gap(uint64_t *random, uint64_t mean_bytes);

#endif
