#include "base/drops.h"

#include <stdatomic.h>

static _Atomic uint64_t counts[WIRE_DROP_CAUSES];

void drops_add(enum wire_drop_cause cause, uint64_t count)
{
    atomic_fetch_add(&counts[cause], count);
}

uint64_t drops_count(enum wire_drop_cause cause)
{
    return atomic_load(&counts[cause]);
}

void drops_reset(void)
{
    for (int cause = 0; cause < WIRE_DROP_CAUSES; cause++)
        atomic_store(&counts[cause], 0);
}
