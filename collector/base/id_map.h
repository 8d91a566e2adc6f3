/* A table from ids to indices, for ids that mostly count up from 0. Those are kept in an array.
 * Ids far beyond the rest are hashed, so memory follows the number of entries whatever the ids
 * are. All zeros is an empty one. */
#ifndef PROF_BASE_ID_MAP_H
#define PROF_BASE_ID_MAP_H

#include <stdbool.h>

#include "base/array.h"
#include "base/map.h"

struct id_map {
    ARRAY(uint32_t) near; /* Each value plus 1, or 0. It outranks `far`. */
    struct map far;
    size_t set_count;
};

/* The id's value, or MAP_ABSENT. */
static inline uint32_t id_map_get(const struct id_map *map, uint32_t id)
{
    bool is_near = id < map->near.count && map->near.items[id];
    return is_near ? map->near.items[id] - 1 : map_get(&map->far, id, 0);
}

/* Starts to fetch the memory that a look-up will soon need. */
void id_map_prefetch(const struct id_map *map, uint32_t id);

void id_map_set(struct id_map *map, uint32_t id, uint32_t value);
void id_map_free(struct id_map *map);

#endif
