#include "sample/heap_account.h"

#include "base/drops.h"
#include "base/hash.h"
#include "sample/heap_rate.h"

/* Threads add to the shared total in batches, so that they do not fight over it. The peak is exact
 * for one thread, and for several it is placed to within this much a thread. */
enum { SHARE_BYTES = 64 << 10, LAST_EPOCH = (1 << LIVE_EPOCH_BITS) - 1 };

static _Atomic uint16_t epoch;
static uint16_t last_opened;
static _Atomic bool stale;

/* Both count from the start of the epoch. */
static _Alignas(CACHE_LINE_BYTES) _Atomic int64_t live_bytes;
static _Atomic int64_t peak_bytes;
static _Atomic uint64_t peak_serial;

uint16_t heap_account_epoch(void)
{
    return atomic_load_explicit(&epoch, memory_order_relaxed);
}

void heap_account_restart(bool for_readers)
{
    if (for_readers)
        last_opened = last_opened % LAST_EPOCH + 1;
    atomic_store(&stale, false);
    atomic_store(&live_bytes, 0);
    atomic_store(&peak_bytes, 0);
    atomic_store(&epoch, for_readers ? last_opened : 0);
}

struct heap_amount heap_account_amount(const struct live_block *block)
{
    if (!block->state.level)
        return weight_of_certain_block(block->state.size_bytes);
    return weight_estimate(block->state.size_bytes, heap_rate_mean_bytes(block->state.level),
                           hash_mix(hash_mix(0, block->address), block->origin.birth_us));
}

struct ledger_key heap_account_key(enum wire_heap_change change, enum wire_pool pool,
                                   struct live_origin origin, union live_state state)
{
    int64_t age_us = (int64_t)(origin.birth_us - target.start_us);
    int64_t slice =
        age_us < 0 ? (age_us + 1) / WIRE_HEAP_SLICE_US - 1 : age_us / WIRE_HEAP_SLICE_US;
    return (struct ledger_key){origin.stack, origin.thread, (int32_t)slice,
                               state.epoch,  change,        pool};
}

static void follow_peak(struct thread *thread, int64_t change_bytes)
{
    if (thread->heap_unshared_epoch != heap_account_epoch()) {
        thread->heap_unshared_epoch = heap_account_epoch();
        thread->heap_unshared_bytes = 0;
    }
    int64_t unshared_bytes = thread->heap_unshared_bytes + change_bytes;
    if (unshared_bytes > SHARE_BYTES || unshared_bytes < -SHARE_BYTES) {
        atomic_fetch_add(&live_bytes, unshared_bytes);
        unshared_bytes = 0;
    }
    thread->heap_unshared_bytes = unshared_bytes;

    int64_t now_bytes = atomic_load_explicit(&live_bytes, memory_order_relaxed) + unshared_bytes;
    if (change_bytes > 0 && now_bytes > atomic_load_explicit(&peak_bytes, memory_order_relaxed)) {
        atomic_store_explicit(&peak_bytes, now_bytes, memory_order_relaxed);
        atomic_store_explicit(&peak_serial, heap_account_peak_serial() + 1, memory_order_relaxed);
    }
}

bool heap_account_enter(struct ledger *ledger, struct ledger_key key, struct heap_amount amount)
{
    if (!key.epoch || key.epoch != heap_account_epoch())
        return false;
    if (ledger && ledger_add(ledger, key, &amount, heap_account_peak_serial()))
        return true;
    drops_add(WIRE_DROP_LEDGER_FULL, 1);
    atomic_store(&stale, true);
    return false;
}

static void enter(struct thread *thread, struct ledger_key key, struct heap_amount amount)
{
    if (!heap_account_enter(thread ? &thread->ledger : NULL, key, amount) || !thread ||
        key.change == WIRE_HEAP_COUNTED)
        return;
    bool freed = key.change == WIRE_HEAP_FREED || key.change == WIRE_HEAP_FREED_SOON;
    follow_peak(thread, freed ? -(int64_t)amount.bytes : (int64_t)amount.bytes);
}

PROF_FLATTEN void heap_account_block(struct thread *thread, enum wire_heap_change change,
                                     const struct live_block *block)
{
    if (block->state.epoch)
        enter(thread, heap_account_key(change, WIRE_POOL_HEAP, block->origin, block->state),
              heap_account_amount(block));
}

uint64_t heap_account_peak_serial(void)
{
    return atomic_load_explicit(&peak_serial, memory_order_relaxed);
}

bool heap_account_is_stale(void)
{
    return atomic_load(&stale);
}
