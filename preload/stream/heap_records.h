/* Writes the heap's records: what the threads' ledgers hold, and snapshots of the live table.
 * For the helper thread only. */
#ifndef PROF_STREAM_HEAP_RECORDS_H
#define PROF_STREAM_HEAP_RECORDS_H

#include "sample/ledger.h"
#include "sample/weight.h"
#include "stream/chunk.h"

/* Empties the ledgers into the stream. */
void heap_records_collect(void);

/* Empties the ledgers, when nobody reads. */
void heap_records_discard(void);

/* A ledger whose thread is writing is passed over. After the first of these, the second tells when
 * every ledger has been emptied at least once. */
void heap_records_call_in(void);
bool heap_records_are_in(void);

/* Opens a new epoch, and writes every live block as present. */
void heap_records_snapshot(void);

/* Fields that other records share. An amount must come last. */
void heap_records_add_birth(struct chunk *out, int32_t birth_slice);
void heap_records_add_amount(struct chunk *out, struct heap_amount amount);

#endif
