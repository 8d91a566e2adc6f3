#include "stream/heap_records.h"

#include "base/clock.h"
#include "sample/heap_account.h"
#include "sample/mappings.h"
#include "stream/definitions.h"
#include "stream/writer.h"

enum { SNAPSHOT_PART_BLOCKS = 16384 };

enum peak_side { WHOLE, BEFORE_PEAK, AFTER_PEAK };

struct batch {
    uint64_t time_us;
    uint64_t peak_serial;
    enum peak_side side;
    size_t blocks;
};

static uint64_t reported_peak_serial;

/* Sums a snapshot's blocks by site, as a thread sums its own. */
static struct ledger snapshot_sums;

void heap_records_add_birth(struct chunk *out, int32_t birth_slice)
{
    chunk_add_time(out, target.start_us + (uint64_t)((int64_t)birth_slice * WIRE_HEAP_SLICE_US));
}

/* A floating-point number: its leading bits, above the count of those that were left off. */
static void add_variance(struct chunk *out, __uint128_t variance)
{
    unsigned shift = 0;
    while (variance >> shift > UINT32_MAX)
        shift++;
    chunk_add_number(out, (uint64_t)(variance >> shift) << WIRE_VARIANCE_SHIFT_BITS | shift);
}

void heap_records_add_amount(struct chunk *out, struct heap_amount amount)
{
    chunk_add_number(out, amount.samples);
    chunk_add_number(out, amount.sampled_bytes);
    chunk_add_number(out, amount.bytes);
    chunk_add_number(out, amount.scaled_blocks);
    /* Otherwise they follow from the rest. */
    if (amount.samples > 1 && (amount.bytes_variance || amount.scaled_blocks_variance)) {
        add_variance(out, amount.bytes_variance);
        add_variance(out, amount.scaled_blocks_variance);
    }
}

static void write_heap(uint64_t time_us, struct ledger_key key, struct heap_amount amount)
{
    uint32_t stack = definitions_stack_of_heap(key.stack);
    struct chunk *out = writer_begin_record(WIRE_HEAP);
    chunk_add_time(out, time_us);
    chunk_add_number(out, key.change);
    chunk_add_number(out, key.pool);
    chunk_add_number(out, stack);
    chunk_add_number(out, key.thread);
    heap_records_add_birth(out, key.birth_slice);
    heap_records_add_amount(out, amount);
    writer_end_record();
}

static void write_peak(uint64_t time_us)
{
    chunk_add_time(writer_begin_record(WIRE_PEAK), time_us);
    writer_end_record();
}

static void write_entry(const struct ledger_entry *entry, void *context)
{
    const struct batch *batch = context;
    struct ledger_key key = entry->key;
    struct heap_amount amount = entry->amount;
    /* An entry that has not changed since the peak lies wholly before it. */
    struct heap_amount before = entry->peak_serial < batch->peak_serial ? amount : entry->at_peak;
    if (batch->side != WHOLE)
        amount = batch->side == BEFORE_PEAK ? before : amount_less(amount, before);

    /* What is live from an earlier epoch was settled by the snapshot. */
    if (key.epoch != heap_account_epoch()) {
        if (key.change != WIRE_HEAP_ALLOCATED && key.change != WIRE_HEAP_COUNTED)
            return;
        key.change = WIRE_HEAP_COUNTED;
    }
    if (amount.samples)
        write_heap(batch->time_us, key, amount);
}

static struct ledger_page *take_ledgers(void)
{
    struct ledger_page *pages = NULL;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        ledger_take(&thread->ledger, &pages);
    ledger_take(mappings_ledger(), &pages);
    return pages;
}

void heap_records_collect(void)
{
    struct batch batch = {.time_us = clock_now_us(), .peak_serial = heap_account_peak_serial()};
    struct ledger_page *pages = take_ledgers();
    if (batch.peak_serial != reported_peak_serial) {
        reported_peak_serial = batch.peak_serial;
        batch.side = BEFORE_PEAK;
        ledger_pages_walk(pages, write_entry, &batch);
        write_peak(batch.time_us);
        batch.side = AFTER_PEAK;
    }
    ledger_pages_walk(pages, write_entry, &batch);
    ledger_pages_free(pages);
}

void heap_records_discard(void)
{
    ledger_pages_free(take_ledgers());
}

void heap_records_call_in(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        thread->ledger.is_called_in = true;
    mappings_ledger()->is_called_in = true;
}

bool heap_records_are_in(void)
{
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (thread->ledger.is_called_in)
            return false;
    }
    return !mappings_ledger()->is_called_in;
}

static void write_ledger(struct ledger *ledger, struct batch *batch)
{
    struct ledger_page *pages = NULL;
    ledger_take(ledger, &pages);
    ledger_pages_walk(pages, write_entry, batch);
    ledger_pages_free(pages);
}

static void add_to_snapshot(const struct live_block *block, struct live_visit *visit, void *context)
{
    struct batch *batch = context;
    union live_state reported = block->state;
    reported.epoch = heap_account_epoch();
    if (block->state.epoch == reported.epoch || !live_visit_change(visit, reported))
        return;
    struct ledger_key key =
        heap_account_key(WIRE_HEAP_PRESENT, WIRE_POOL_HEAP, block->origin, reported);
    struct heap_amount amount = heap_account_amount(block);
    if (!ledger_add(&snapshot_sums, key, &amount, 0))
        write_heap(batch->time_us, key, amount);
    /* The threads need the ledger pages too. */
    if (++batch->blocks % SNAPSHOT_PART_BLOCKS == 0)
        write_ledger(&snapshot_sums, batch);
}

void heap_records_snapshot(void)
{
    struct batch batch = {.time_us = clock_now_us(), .side = WHOLE};
    heap_account_restart(true);
    reported_peak_serial = heap_account_peak_serial();
    atomic_store(&snapshot_sums.pages, NULL);
    live_table_walk(add_to_snapshot, &batch);
    write_ledger(&snapshot_sums, &batch);
    mappings_snapshot();
    write_ledger(mappings_ledger(), &batch);
    write_peak(batch.time_us);
}
