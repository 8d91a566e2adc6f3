/* A hash table from a pair of numbers to an index. All zeros is an empty one. */
#ifndef PROF_BASE_MAP_H
#define PROF_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

#define MAP_ABSENT UINT32_MAX

struct map_slot;

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

/* The key's value, or MAP_ABSENT. */
uint32_t map_get(const struct map *map, uint64_t wide_key, uint32_t narrow_key);

/* Where the key's value is kept, until the map next changes. A new key holds MAP_ABSENT, and the
 * caller must then store a value. */
uint32_t *map_at(struct map *map, uint64_t wide_key, uint32_t narrow_key);

/* Starts to fetch the memory that a look-up will soon need. */
void map_prefetch(const struct map *map, uint64_t wide_key, uint32_t narrow_key);

/* Saves growing step by step to this many keys. */
void map_reserve(struct map *map, size_t count);

void map_free(struct map *map);

/* Folds one more number into a hash. The hash must be 0 or already mixed: with a plain number in
 * its place, all pairs with the same exclusive or would collide. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    const int half_bits = 32;
    hash = (hash ^ value) * golden_ratio;
    return hash ^ (hash >> half_bits);
}

static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return hash_mix(hash_mix(0, first), second);
}

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    const int half_bits = 32;
    return (uint64_t)high << half_bits | low;
}

#endif
