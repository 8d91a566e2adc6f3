/* The keeper's jobs. Each can be cut short at any moment, and is then done again. */
#ifndef PROF_STORE_UPKEEP_H
#define PROF_STORE_UPKEEP_H

#include "store/index.h"
#include "store/keeper.h"
#include "store/symbols.h"

struct upkeep {
    const struct store_settings *settings;
    struct store_index index;
    struct store_symbols symbols;
    int64_t journal_bytes;     /* These two are of the journals that the last sealing left. */
    int64_t oldest_journal_us; /* INT64_MAX if there is none. */
};

/* Sums the journals that intake has closed into slices, by service and minute. */
bool upkeep_seal(struct upkeep *upkeep, struct error *error);

/* Sums one period that is over into a coarser slice. *did_any says whether there was one. */
bool upkeep_roll_up(struct upkeep *upkeep, bool *did_any, struct error *error);

/* Removes slices that are past their time, and then the oldest until the store fits. */
void upkeep_trim(struct upkeep *upkeep);

/* The steps that those share. The sources are of one level, and newest first. */
bool upkeep_make_slice(struct upkeep *upkeep, const char *service,
                       const struct store_files *sources, struct error *error);
void upkeep_discard(struct upkeep *upkeep, const struct store_file *file);

#endif
