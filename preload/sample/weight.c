#include "sample/weight.h"

#include "base/hash.h"

/* Fractions are fixed-point numbers with this many binary places. */
enum { PLACES = 24, CERTAIN_MEANS = 16 };

#define ONE (UINT64_C(1) << PLACES)
#define LN_2 UINT64_C(11629080)

/* x / (1 - exp(-x)). Its series serves for small x, and f(2x) = 2 f(x)^2 / (2 f(x) - x). */
static uint64_t means_per_sample(uint64_t x)
{
    enum { SECOND_TERM_DIVISOR = 12 };
    unsigned halvings = 0;
    while (x >> halvings > ONE / 16)
        halvings++;
    uint64_t small = x >> halvings;
    uint64_t result = ONE + small / 2 + (small * small >> PLACES) / SECOND_TERM_DIVISOR;
    for (; halvings > 0; halvings--)
        result = 2 * result * result / (2 * result - (x >> halvings));
    return result;
}

struct heap_amount weight_estimate(uint64_t size_bytes, uint64_t mean_bytes, uint64_t dither)
{
    struct heap_amount amount = weight_of_certain_block(size_bytes);
    uint64_t span_bytes = size_bytes + 1;
    if (size_bytes >= WEIGHT_CERTAIN_BYTES || span_bytes >= CERTAIN_MEANS * mean_bytes)
        return amount;
    /* One over the chance of being sampled. */
    uint64_t blocks =
        mean_bytes * means_per_sample((span_bytes << PLACES) / mean_bytes) / span_bytes;
    blocks = GREATER(blocks, ONE);
    amount.bytes = (blocks * size_bytes + dither % ONE) >> PLACES;
    amount.scaled_blocks = (blocks + dither % ONE / WIRE_BLOCK_SCALE) / (ONE / WIRE_BLOCK_SCALE);
    amount.bytes_variance = (__uint128_t)amount.bytes * (amount.bytes - size_bytes);
    amount.scaled_blocks_variance =
        (__uint128_t)amount.scaled_blocks * (amount.scaled_blocks - WIRE_BLOCK_SCALE);
    return amount;
}

struct heap_amount amount_less(struct heap_amount whole, struct heap_amount part)
{
    return (struct heap_amount){whole.samples - part.samples,
                                whole.sampled_bytes - part.sampled_bytes,
                                whole.bytes - part.bytes,
                                whole.scaled_blocks - part.scaled_blocks,
                                whole.bytes_variance - part.bytes_variance,
                                whole.scaled_blocks_variance - part.scaled_blocks_variance};
}

/* -log2(value / 2^64), a bit at a time: squaring a number doubles its logarithm. */
static uint64_t negative_log2(uint64_t value)
{
    enum { MANTISSA_PLACES = 31 };
    unsigned leading_zeros = (unsigned)__builtin_clzll(value);
    uint64_t mantissa = value << leading_zeros >> (63 - MANTISSA_PLACES);
    uint64_t fraction = 0;
    for (int place = 0; place < PLACES; place++) {
        mantissa = mantissa * mantissa >> MANTISSA_PLACES;
        uint64_t reached_two = mantissa >> (MANTISSA_PLACES + 1);
        mantissa >>= reached_two;
        fraction = fraction << 1 | reached_two;
    }
    return (leading_zeros + 1) * ONE - 1 - fraction;
}

uint64_t weight_draw_gap(uint64_t *random, uint64_t mean_bytes)
{
    uint64_t means = negative_log2(random_next(random) | 1) * LN_2 >> PLACES;
    return means * mean_bytes >> PLACES;
}
