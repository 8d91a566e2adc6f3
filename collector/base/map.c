#include "base/map.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { FIRST_CAPACITY = 8, ALL_ONES = 0xff };

struct map_slot {
    uint64_t wide_key;
    uint32_t narrow_key;
    uint32_t value;
};

static size_t home_of(const struct map *map, uint64_t wide_key, uint32_t narrow_key)
{
    return hash_pair(wide_key, narrow_key) & (map->capacity - 1);
}

static inline struct map_slot *find(const struct map *map, uint64_t wide_key, uint32_t narrow_key)
{
    size_t mask = map->capacity - 1;
    for (size_t i = home_of(map, wide_key, narrow_key);; i = (i + 1) & mask) {
        struct map_slot *slot = &map->slots[i];
        if (slot->value == MAP_ABSENT ||
            (slot->wide_key == wide_key && slot->narrow_key == narrow_key))
            return slot;
    }
}

static bool is_crowded(size_t count, size_t capacity)
{
    return count * 4 >= capacity * 3;
}

void map_reserve(struct map *map, size_t count)
{
    if (!is_crowded(count, map->capacity))
        return;
    struct map old = *map;
    while (is_crowded(count, map->capacity))
        map->capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY;
    map->slots = memory_resize(NULL, map->capacity, sizeof *map->slots);
    memset(map->slots, ALL_ONES, map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].value != MAP_ABSENT)
            *find(map, old.slots[i].wide_key, old.slots[i].narrow_key) = old.slots[i];
    }
    free(old.slots);
}

uint32_t map_get(const struct map *map, uint64_t wide_key, uint32_t narrow_key)
{
    return map->count ? find(map, wide_key, narrow_key)->value : MAP_ABSENT;
}

uint32_t *map_at(struct map *map, uint64_t wide_key, uint32_t narrow_key)
{
    if (is_crowded(map->count, map->capacity))
        map_reserve(map, map->count);
    struct map_slot *slot = find(map, wide_key, narrow_key);
    if (slot->value == MAP_ABSENT) {
        slot->wide_key = wide_key;
        slot->narrow_key = narrow_key;
        map->count++;
    }
    return &slot->value;
}

void map_prefetch(const struct map *map, uint64_t wide_key, uint32_t narrow_key)
{
    if (map->count)
        __builtin_prefetch(&map->slots[home_of(map, wide_key, narrow_key)]);
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
