/* What the shim lost, counted by cause. Any thread adds to it; the helper reports it. */
#ifndef PROF_BASE_DROPS_H
#define PROF_BASE_DROPS_H

#include <stdint.h>

#include "wire/wire.h"

void drops_add(enum wire_drop_cause cause, uint64_t count);
uint64_t drops_count(enum wire_drop_cause cause);

/* A forked child starts its own count. */
void drops_reset(void);

#endif
