/*
 * The anonymous mappings that the program makes itself, kept from the start of the process.
 * Any thread queues a change, and whichever thread finds the table free applies all that are
 * queued, so none waits. Ranges are whole pages.
 */
#ifndef PROF_SAMPLE_MAPPINGS_H
#define PROF_SAMPLE_MAPPINGS_H

#include "base/range.h"
#include "sample/ledger.h"
#include "sample/live_table.h"

struct thread;

enum mapping_change_kind {
    MAPPING_REMOVED,  /* Queue it before the call: afterwards, another thread may get the range. */
    MAPPING_ADDED,    /* It replaces whatever was there. */
    MAPPING_RESERVED, /* The same, but it cannot be touched, so it weighs nothing. */
    MAPPING_LEAVING,  /* Before mremap. */
    MAPPING_ARRIVED   /* After it: added, if what the same thread saw leave was in the table. */
};

struct mapping_change {
    enum mapping_change_kind kind;
    struct address_range range;
    struct live_origin origin;
    struct thread *mover; /* For the last two kinds. */
};

bool mappings_init(void);
void mappings_change(const struct mapping_change *change);
void mappings_after_fork(void);

/* The rest is for the helper thread. */

/* Where the changes are entered. */
struct ledger *mappings_ledger(void);

/* Enters every mapping that readers do not know yet as present. */
void mappings_snapshot(void);

typedef void mappings_visitor(struct address_range range, void *context);
void mappings_walk(mappings_visitor *visit, void *context);

/* False if a thread has kept the table for too long. */
bool mappings_walk_stacks(void (*visit)(uint32_t stack));

#endif
