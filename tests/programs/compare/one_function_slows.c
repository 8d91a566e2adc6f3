/* Four functions do equal work. Arguments: the thousands of steps that each takes in a round, and
 * the percentage by which `suspect` takes more. */
#include "target.h"

enum { ROUNDS = 10, THOUSAND = 1000, PERCENT = 100 };

/* An inlined function would take the self cost of all four. */
#define WORKER(name)                                                                               \
    FRAME void name(int64_t steps)                                                                 \
    {                                                                                              \
        uint64_t state = 1;                                                                        \
        for (int64_t step = 0; step < steps; step++) {                                             \
            state = state * state + 1;                                                             \
            USE(state);                                                                            \
        }                                                                                          \
    }

WORKER(first)
WORKER(second)
WORKER(suspect)
WORKER(third)

int main(int count, char **arguments)
{
    CHECK(count == 3);
    int64_t steps = strtol(arguments[1], NULL, 0) * THOUSAND;
    int64_t more = steps * strtol(arguments[2], NULL, 0) / PERCENT;
    for (int round = 0; round < ROUNDS; round++) {
        first(steps);
        second(steps);
        suspect(steps + more);
        third(steps);
    }
    return 0;
}
