/* What readers are told about the heap: changes by call site, snapshots, and the peak.
 *
 * Readers know the live blocks from a snapshot and the changes since. Each snapshot opens an
 * *epoch*, and a block carries the epoch in which readers learned of it, so none is added twice or
 * taken away unseen. In epoch 0 nobody reads, and only the live table is kept. */
#ifndef PROF_SAMPLE_HEAP_ACCOUNT_H
#define PROF_SAMPLE_HEAP_ACCOUNT_H

#include "sample/live_table.h"
#include "sample/thread.h"

uint16_t heap_account_epoch(void);

/* Opens a new epoch, whose snapshot the caller then takes, or with false goes to epoch 0. */
void heap_account_restart(bool for_readers);

/* What a block stands for. */
struct heap_amount heap_account_amount(const struct live_block *block);

struct ledger_key heap_account_key(enum wire_heap_change change, enum wire_pool pool,
                                   struct live_origin origin, union live_state state);

/* Enters a change in a ledger, if the key's epoch is the current one. False if it is left out. */
bool heap_account_enter(struct ledger *ledger, struct ledger_key key, struct heap_amount amount);

/* The same, for a change to one block of the heap, in the thread's ledger. It moves the peak. */
void heap_account_block(struct thread *thread, enum wire_heap_change change,
                        const struct live_block *block);

/* Goes up each time that the live heap reaches a new high in this epoch. */
uint64_t heap_account_peak_serial(void);

/* Whether a change has been dropped in this epoch, so that readers need a new snapshot. */
bool heap_account_is_stale(void);

#endif
