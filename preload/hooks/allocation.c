#include "hooks/allocation.h"

#include "hooks/next.h"
#include "hooks/threads.h"
#include "sample/pin.h"

static bool started;
static uint64_t early_calls;

uint64_t allocation_early_calls(void)
{
    return early_calls;
}

void allocation_set_started(void)
{
    started = true;
}

PROF_INLINE allocator_function *resolved(allocator_function *const *real)
{
    if (unlikely(!next.resolved))
        next_resolve();
    return *real;
}

PROF_INLINE void note_allocation(void *block, size_t size_bytes, struct call_site site)
{
    if (unlikely(!started)) {
        early_calls++;
        return;
    }
    if (unlikely(heap_mode() == WIRE_HEAP_OFF)) {
        heap_countdown = UINT64_MAX;
        return;
    }
    struct thread *thread = allocation_enter();
    if (likely(thread))
        heap_allocated(thread, block, size_bytes, &site);
    allocation_pass_on_alarm();
    allocation_leave(thread);
}

static void note_free(const struct live_block *record, bool failed)
{
    /* A ledger may need memory, which a sandbox may forbid. */
    if (heap_mode() == WIRE_HEAP_OFF)
        return;
    struct thread *thread = allocation_enter();
    if (failed)
        heap_restore(thread, record);
    else
        heap_freed(thread, record);
    allocation_leave(thread);
}

/* The real call comes before the shim is entered: it may throw, or run a new-handler. */
PROF_NOINLINE void *allocate_and_record(size_t a, size_t b, size_t c,
                                        allocator_function *const *real, size_t size_bytes)
{
    void *block = resolved(real)(a, b, c);
    note_allocation(block, size_bytes, CALL_SITE());
    return block;
}

PROF_NOINLINE int allocate_into_and_record(void **block, size_t alignment, size_t size_bytes,
                                           allocator_function *const *real)
{
    int error = (int)(intptr_t)resolved(real)((size_t)block, alignment, size_bytes);
    note_allocation(error ? NULL : *block, size_bytes, CALL_SITE());
    return error;
}

PROF_NOINLINE void *reallocate_and_record(void *block, size_t b, size_t c,
                                          allocator_function *const *real, size_t size_bytes)
{
    struct live_block record;
    allocation_probe_stack();
    struct pin pin = pin_for_removal(current_thread);
    bool recorded =
        block && live_table_may_hold(block) && live_table_remove((uintptr_t)block, &record);
    if (!recorded)
        pin_release(pin);
    void *moved = resolved(real)((size_t)block, b, c);
    /* A size of zero frees the block; any other null result leaves it as it was. */
    if (recorded) {
        note_free(&record, !moved && size_bytes);
        pin_release(pin);
    }
    if (heap_sample_due(size_bytes))
        note_allocation(moved, size_bytes, CALL_SITE());
    return moved;
}

PROF_NOINLINE void forget_and_free(void *block, size_t b, size_t c, allocator_function *const *real)
{
    /* Forget the block first: once it is freed, another thread may be given this address. */
    struct live_block record;
    allocation_probe_stack();
    struct pin pin = pin_for_removal(current_thread);
    if (block && live_table_remove((uintptr_t)block, &record))
        note_free(&record, false);
    pin_release(pin);
    (*real)((size_t)block, b, c);
}
