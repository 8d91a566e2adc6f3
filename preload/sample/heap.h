/* The heap sampler: which allocations to record, and what a record does to the live table.
 * The allocation hooks call it, with inside_shim set. */
#ifndef PROF_SAMPLE_HEAP_H
#define PROF_SAMPLE_HEAP_H

#include "sample/live_table.h"
#include "sample/stack_memo.h"
#include "sample/stacks.h"
#include "sample/thread.h"

/* Bytes that this thread may allocate before the sampler needs to know. */
extern PROF_HIDDEN _Thread_local uint64_t heap_countdown;

extern PROF_HIDDEN struct stacks heap_stacks;

/* All that most allocations pay. When it is true, the hook calls heap_allocated(). */
PROF_INLINE bool heap_sample_due(size_t size_bytes)
{
    if (unlikely(size_bytes >= heap_countdown))
        return true;
    heap_countdown -= size_bytes + 1;
    return false;
}

/* Within a hook. Asking for the frame's address makes the compiler keep bp there. */
#define CALL_SITE()                                                                                \
    ((struct call_site){(uintptr_t)__builtin_return_address(0),                                    \
                        (uintptr_t)__builtin_frame_address(0) + 2 * sizeof(uintptr_t),             \
                        *(uintptr_t *)__builtin_frame_address(0)})

bool heap_init(enum wire_heap_mode mode, uint64_t fixed_mean_bytes);

/* WIRE_HEAP_OFF before heap_init() and after heap_stop(). */
enum wire_heap_mode heap_mode(void);
void heap_stop(void);

/* Blocks are still followed while it is paused, for the sake of scans, but are labelled so. */
void heap_set_paused(bool paused);

/* Whether the live table holds every block that is allocated. Once false, it stays so. */
bool heap_knows_every_block(void);

/* Counts an allocation that was due, and records it if it is a sample. block may be NULL. */
void heap_allocated(struct thread *thread, void *block, size_t size_bytes,
                    const struct call_site *site);

/* For a record that the hook has taken out of the live table: counts it as freed, or puts it back
 * after a failed realloc. thread may be NULL. */
void heap_freed(struct thread *thread, const struct live_block *block);
void heap_restore(struct thread *thread, const struct live_block *block);

/* The stack of a hook's caller. Borrowed until the thread's next allocation. */
const struct trace *heap_capture_trace(struct thread *thread, const struct call_site *site);

/* The same, as an id in heap_stacks. */
uint32_t heap_capture_stack(struct thread *thread, const struct call_site *site);

/* The time that a block allocated now is given. */
uint64_t heap_birth_us(void);

#endif
