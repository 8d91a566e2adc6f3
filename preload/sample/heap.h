/* The heap sampler: which allocations to record, and what a record does to the live table.
 * The allocation hooks call it, with inside_shim set. */
#ifndef PROF_SAMPLE_HEAP_H
#define PROF_SAMPLE_HEAP_H

#include "sample/call_site.h"
#include "sample/live_table.h"
#include "sample/thread.h"

/* Bytes that this thread may allocate before the sampler needs to know. */
extern PROF_HIDDEN _Thread_local uint64_t heap_countdown;

/* All that most allocations pay. When it is true, the hook calls heap_allocated(). */
PROF_INLINE bool heap_sample_due(size_t size_bytes)
{
    if (unlikely(size_bytes >= heap_countdown))
        return true;
    heap_countdown -= size_bytes + 1;
    return false;
}

bool heap_init(enum wire_heap_mode mode, uint64_t fixed_mean_bytes);

/* WIRE_HEAP_OFF before heap_init() and after heap_stop(). */
enum wire_heap_mode heap_mode(void);
void heap_stop(void);

/* Whether the live table holds every block that is allocated. Once false, it stays so. */
bool heap_knows_every_block(void);

/* Makes that false: the heap has blocks that pass no hook. */
void heap_miss_blocks(void);

/* Counts an allocation that was due, and records it if it is a sample. block may be NULL.
 * usable_bytes is what the allocator granted, or 0 if that is unknown. */
void heap_allocated(struct thread *thread, void *block, size_t size_bytes, size_t usable_bytes,
                    const struct call_site *site);

/* For a record that the hook has taken out of the live table: counts it as freed, or puts it back
 * after a failed realloc. The hook is pinned meanwhile. thread may be NULL. */
void heap_freed(struct thread *thread, const struct live_block *block);
void heap_restore(struct thread *thread, const struct live_block *block);

/* The time that a block allocated now is given. */
uint64_t heap_birth_us(void);

#endif
