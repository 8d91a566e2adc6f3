/* As many distinct stacks as a test wants, as a parser makes them. */
#ifndef PROF_TESTS_HEAP_PATHS_H
#define PROF_TESTS_HEAP_PATHS_H

#include "target.h"

enum { PATH_BITS = 32 };

typedef void path_end(void);

FRAME void turn_right(uint32_t path, int depth, path_end *end);

FRAME void turn_left(uint32_t path, int depth, path_end *end)
{
    if (depth == 0)
        end();
    else
        (path >> depth % PATH_BITS & 1 ? turn_left : turn_right)(path, depth - 1, end);
}

FRAME void turn_right(uint32_t path, int depth, path_end *end)
{
    turn_left(path, depth, end);
}

/* Calls `end` from a stack of at least `depth` frames, most of which no other number gives. */
INLINE void follow_path(uint32_t number, int depth, path_end *end)
{
    const uint32_t scatter = 2654435761U;
    turn_left(number * scatter, depth, end);
}

#endif
