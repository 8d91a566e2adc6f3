#include "hooks/allocation.h"

#include "hooks/fresh.h"
#include "hooks/next.h"
#include "hooks/threads.h"
#include "sample/pin.h"
#include "scan/halt.h"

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

struct noted {
    void *block;
    bool is_cleared;
};

/* Only the allocator's own blocks are cleared: one from a program's pool may be in use already.
 * The first `filled_bytes` are the program's. */
static PROF_NOINLINE struct noted note_below_hook(void *block, size_t size_bytes,
                                                  size_t filled_bytes, allocator_function *function,
                                                  const struct call_site *site)
{
    if (unlikely(!started)) {
        early_calls++;
        return (struct noted){block, false};
    }
    if (unlikely(heap_mode() == WIRE_HEAP_OFF)) {
        heap_countdown = UINT64_MAX;
        return (struct noted){block, false};
    }
    struct thread *thread = allocation_enter();
    size_t usable_bytes =
        thread && block && heap_knows_every_block() ? fresh_usable_bytes(function, block) : 0;
    if (usable_bytes > filled_bytes)
        fresh_clear((struct address_range){(uintptr_t)block + filled_bytes,
                                           (uintptr_t)block + usable_bytes});
    if (likely(thread))
        heap_allocated(thread, block, size_bytes, usable_bytes, site);
    allocation_pass_on_alarm();
    allocation_leave(thread);
    return (struct noted){block, usable_bytes > 0};
}

/* The block passes through, so that the hook's own frame needs no copy of it. */
PROF_INLINE void *note_allocation(void *block, size_t size_bytes, size_t filled_bytes,
                                  allocator_function *function, struct call_site site)
{
    struct noted noted = note_below_hook(block, size_bytes, filled_bytes, function, &site);
    if (noted.is_cleared)
        fresh_clear_traces();
    return noted.block;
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
    halt_defer();
    void *block = resolved(real)(a, b, c);
    block = note_allocation(block, size_bytes, 0, *real, CALL_SITE());
    halt_allow();
    return block;
}

PROF_NOINLINE void *fill_and_record(size_t a, size_t b, size_t c, allocator_function *const *real,
                                    size_t size_bytes)
{
    halt_defer();
    void *block = resolved(real)(a, b, c);
    block = note_allocation(block, size_bytes, size_bytes, *real, CALL_SITE());
    halt_allow();
    return block;
}

PROF_NOINLINE int allocate_into_and_record(void **block, size_t alignment, size_t size_bytes,
                                           allocator_function *const *real)
{
    halt_defer();
    int error = (int)(intptr_t)resolved(real)((size_t)block, alignment, size_bytes);
    note_allocation(error ? NULL : *block, size_bytes, 0, *real, CALL_SITE());
    halt_allow();
    return error;
}

/* realloc keeps the old block's slack too. */
static size_t kept_bytes(allocator_function *function, void *block, size_t size_bytes)
{
    if (!block)
        return 0;
    size_t usable_bytes =
        started && heap_knows_every_block() ? fresh_usable_bytes(function, block) : 0;
    return usable_bytes ? LESSER(usable_bytes, size_bytes) : size_bytes;
}

PROF_NOINLINE void *reallocate_and_record(void *block, size_t b, size_t c,
                                          allocator_function *const *real, size_t size_bytes)
{
    struct live_block record;
    allocation_probe_stack();
    halt_defer();
    size_t filled_bytes = kept_bytes(*real, block, size_bytes);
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
        moved = note_allocation(moved, size_bytes, filled_bytes, *real, CALL_SITE());
    halt_allow();
    return moved;
}

PROF_NOINLINE void forget_and_free(void *block, size_t b, size_t c, allocator_function *const *real)
{
    /* Forget the block first: once it is freed, another thread may be given this address. */
    struct live_block record;
    allocation_probe_stack();
    halt_defer();
    struct pin pin = pin_for_removal(current_thread);
    if (block && live_table_remove((uintptr_t)block, &record))
        note_free(&record, false);
    pin_release(pin);
    (*real)((size_t)block, b, c);
    halt_allow();
}
