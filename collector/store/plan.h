/* Which of the store's files answer a question, with each cost in exactly one of them.
 * For the readers. The keeper replaces files meanwhile, so a plan can go stale, and is then made
 * and followed again. */
#ifndef PROF_STORE_PLAN_H
#define PROF_STORE_PLAN_H

#include "store/index.h"
#include "store/symbols.h"

/* From a sample to its journal, or from a server's start to a shim's return, with room to spare. */
enum { STORE_LAG_US = 2 * SECOND_US };

struct store_reader {
    char *folder;
    struct store_symbols symbols;
};

struct store_plan {
    struct store_reader *reader;
    struct store_selection selection; /* Both of its ends are set. */
    struct store_index index;
    struct store_files files; /* Newest first. Journals are chosen by time alone. */
    struct store_extent extent;
};

/* Gives STORE_GONE if the plan went stale. It must then leave `answer` fit for another try. */
typedef enum store_outcome store_plan_follower(struct store_plan *plan, void *answer,
                                               struct error *error);

/* Takes the coarsest slices whose totals are at least as fine as grain_us, and finer ones at the
 * ends of the range. */
bool store_plan_follow(struct store_reader *reader, const struct store_selection *selection,
                       int64_t grain_us, store_plan_follower *follow, void *answer,
                       struct error *error);

#endif
