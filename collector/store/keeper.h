/* The thread that sums finished journals into slices and slices into coarser ones, and removes
 * what is too old or too much. Intake never waits for it. */
#ifndef PROF_STORE_KEEPER_H
#define PROF_STORE_KEEPER_H

#include "store/folder.h"

struct store_settings {
    const char *folder; /* Claimed by the caller. */
    int64_t keep_us;
    int64_t max_size_bytes;
    store_reporter *report;
};

struct keeper;

/* Borrows the settings. The index is sound once it returns; NULL on failure. */
struct keeper *keeper_start(const struct store_settings *settings, struct error *error);

/* Close every journal first: they are summed before it returns. */
void keeper_stop(struct keeper *keeper);

#endif
