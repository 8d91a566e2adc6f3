#include "profile/holes.h"

#include <math.h>

#include "base/map.h"
#include "base/numbers.h"

enum { MOST_SEPARATE_HOLES = 4096 };

/* A sum stops here, so that a damaged file cannot make it overflow. */
static const int64_t longest_us = INT64_C(1) << 60;

struct hole hole_between(uint32_t process, enum hole_cause cause, int64_t start_us, int64_t end_us)
{
    end_us = greater(start_us, end_us);
    return (struct hole){.start_us = start_us,
                         .end_us = end_us,
                         .missing_us = end_us - start_us,
                         .cpu_us = HOLE_CPU_UNKNOWN,
                         .heap_until_us = INT64_MAX,
                         .process = process,
                         .cause = cause};
}

bool hole_clip(struct hole *hole, int64_t from_us, int64_t to_us)
{
    if (hole->start_us >= from_us && hole->end_us < to_us)
        return true;
    int64_t start_us = greater(hole->start_us, from_us);
    int64_t end_us = lesser(hole->end_us, to_us);
    if (start_us >= end_us)
        return false;
    double share = (double)(end_us - start_us) / (double)(hole->end_us - hole->start_us);
    hole->start_us = start_us;
    hole->end_us = end_us;
    hole->missing_us = llround((double)hole->missing_us * share);
    if (hole->cpu_us != HOLE_CPU_UNKNOWN)
        hole->cpu_us = llround((double)hole->cpu_us * share);
    return true;
}

static void absorb(struct hole *sum, const struct hole *hole)
{
    sum->start_us = lesser(sum->start_us, hole->start_us);
    sum->end_us = greater(sum->end_us, hole->end_us);
    sum->missing_us = lesser(sum->missing_us + hole->missing_us, longest_us);
    sum->heap_until_us = greater(sum->heap_until_us, hole->heap_until_us);
    if (sum->cpu_us != HOLE_CPU_UNKNOWN)
        sum->cpu_us = lesser(sum->cpu_us + hole->cpu_us, longest_us);
}

static void merge(struct holes *holes)
{
    struct map index = {0};
    uint32_t kept = 0;
    for (size_t i = 0; i < holes->list.count; i++) {
        struct hole hole = holes->list.items[i];
        uint32_t *slot =
            map_at(&index, map_pair(hole.process, hole.cause), hole.cpu_us == HOLE_CPU_UNKNOWN);
        if (*slot == MAP_ABSENT) {
            *slot = kept;
            holes->list.items[kept++] = hole;
        } else {
            absorb(&holes->list.items[*slot], &hole);
        }
    }
    map_free(&index);
    holes->list.count = kept;
    holes->merge_at = 2 * (size_t)kept;
}

void holes_add(struct holes *holes, struct hole hole)
{
    array_push(&holes->list, hole);
    if (holes->list.count > MOST_SEPARATE_HOLES + holes->merge_at)
        merge(holes);
}

bool holes_include(const struct holes *holes, enum hole_cause cause)
{
    for (size_t i = 0; i < holes->list.count; i++) {
        if (holes->list.items[i].cause == cause)
            return true;
    }
    return false;
}

void holes_free(struct holes *holes)
{
    array_free(&holes->list);
    array_free(&holes->presences);
}
