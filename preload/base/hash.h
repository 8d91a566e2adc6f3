/* Hashing and random numbers, for tables and for sampling. Neither resists an attacker. */
#ifndef PROF_BASE_HASH_H
#define PROF_BASE_HASH_H

#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15) /* 2^64 over the golden ratio. */

/* Folds a value into a running hash. Every bit of the result depends on every bit of both. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    __uint128_t product = (__uint128_t)(hash ^ value) * HASH_MULTIPLIER;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size_bytes)
{
    for (size_t offset = 0; offset < size_bytes; offset += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + offset, LESSER(size_bytes - offset, sizeof word));
        hash = hash_mix(hash, word);
    }
    return hash;
}

/* An index into a table of 2^bits entries. */
static inline uint64_t hash_index(uint64_t value, unsigned bits)
{
    return value * HASH_MULTIPLIER >> (64 - bits);
}

/* The next number of the sequence that *state stands for. Any value is a good seed. */
static inline uint64_t random_next(uint64_t *state)
{
    *state += HASH_MULTIPLIER;
    return hash_mix(hash_mix(*state, 0), *state);
}

#endif
