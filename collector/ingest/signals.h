/* Signals taken through a descriptor, and how prof keeps itself alive while it collects. */
#ifndef PROF_INGEST_SIGNALS_H
#define PROF_INGEST_SIGNALS_H

#include "base/error.h"

enum signals_event {
    SIGNALS_NONE,
    SIGNALS_END,     /* Ctrl-C, or a request to terminate. */
    SIGNALS_SUSPEND, /* Ctrl-Z: tidy the terminal, then call signals_suspend_self(). */
    SIGNALS_RESIZE
};

/* Blocks the signals above for good. Gives a descriptor that is readable when one has come, or -1.
 * Call it before starting any thread. */
int signals_open(struct error *error);

enum signals_event signals_next(int descriptor);

/* Returns when prof is continued. */
void signals_suspend_self(void);

/* One connection for each process of a large tree, and errors in place of death. A child would
 * inherit both, so fork first. */
void signals_harden_self(void);

#endif
