/* What the shim lost or could not do. Any thread adds to it; the helper reports it. */
#ifndef PROF_BASE_DROPS_H
#define PROF_BASE_DROPS_H

#include <stdint.h>

#include "wire/wire.h"

void drops_add(enum wire_drop_cause cause, uint64_t count);
uint64_t drops_count(enum wire_drop_cause cause);

/* A forked child starts its own count. Notes hold for it too. */
void drops_reset(void);

/* detail must last as long as the process. */
void notes_add(enum wire_note note, const char *detail);
void notes_remove(enum wire_note note);

/* The note's detail, or NULL if it does not apply. */
const char *notes_detail(enum wire_note note);

#endif
