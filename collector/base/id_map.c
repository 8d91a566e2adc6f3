#include "base/id_map.h"

enum { SLOTS_PER_ENTRY = 8 };

/* Not inline: gcc drops the call to a function that it can see does nothing but prefetch. */
void id_map_prefetch(const struct id_map *map, uint32_t id)
{
    if (id < map->near.count)
        __builtin_prefetch(&map->near.items[id]);
}

void id_map_set(struct id_map *map, uint32_t id, uint32_t value)
{
    map->set_count++;
    if (id >= map->near.count && id / SLOTS_PER_ENTRY <= map->set_count) {
        array_reserve(&map->near, (size_t)id + 1);
        array_extend(&map->near, map->near.capacity);
    }
    if (id < map->near.count)
        map->near.items[id] = value + 1;
    else
        *map_at(&map->far, id, 0) = value;
}

void id_map_free(struct id_map *map)
{
    array_free(&map->near);
    map_free(&map->far);
    map->set_count = 0;
}
