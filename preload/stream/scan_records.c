#include "stream/scan_records.h"

#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/message.h"
#include "base/sys.h"
#include "sample/heap_account.h"
#include "scan/halt.h"
#include "scan/regions.h"
#include "stream/definitions.h"
#include "stream/heap_records.h"
#include "stream/process_records.h"
#include "stream/task_status.h"
#include "stream/writer.h"
#include "unwind/module.h"

enum { SUM_BITS = 8, LEAVING_US = 50 * US_PER_MS, LEAVING_PAUSE_US = 100 };

enum finding_kind { FINDING_HELD, FINDING_DIRECT, FINDING_INDIRECT };

struct sum_key {
    uintptr_t holder;
    uint32_t stack;
    uint32_t head_stack;
    uint32_t thread;
    int32_t birth_slice;
    uint64_t kind; /* A whole word, since padding would be compared too. */
};

/* A sum that is pushed out is written early, which does no harm: readers add them up. */
static struct sum {
    struct sum_key key;
    struct heap_amount amount;
} sums[1 << SUM_BITS];

static void write_held(const struct sum *sum)
{
    uint32_t stack = definitions_stack_of_heap(sum->key.stack);
    struct wire_place holder = definitions_place(module_frame_of_global(sum->key.holder));
    struct chunk *out = writer_begin_record(WIRE_HELD);
    chunk_add_number(out, stack);
    chunk_add_number(out, holder.module_id);
    chunk_add_number(out, holder.address);
    chunk_add_number(out, sum->amount.bytes);
    writer_end_record();
}

static void write_lost(const struct sum *sum)
{
    uint32_t stack = definitions_stack_of_heap(sum->key.stack);
    uint32_t head_stack = definitions_stack_of_heap(sum->key.head_stack);
    struct chunk *out = writer_begin_record(WIRE_LOST);
    chunk_add_number(out, stack);
    chunk_add_number(out, sum->key.thread);
    heap_records_add_birth(out, sum->key.birth_slice);
    chunk_add_number(out, sum->key.kind == FINDING_INDIRECT);
    chunk_add_number(out, head_stack);
    heap_records_add_amount(out, sum->amount);
    writer_end_record();
}

static void write_sum(struct sum *sum)
{
    if (!sum->amount.samples)
        return;
    (sum->key.kind == FINDING_HELD ? write_held : write_lost)(sum);
    sum->amount = (struct heap_amount){0};
}

static void add_finding(const struct scan_finding *finding)
{
    const struct live_block *block = &finding->block;
    struct sum_key key = {.holder = finding->holder, .stack = block->origin.stack};
    /* Readers do not know the blocks that a forked child inherited. */
    if (block->state.epoch != heap_account_epoch())
        return;
    if (finding->is_lost) {
        key.head_stack = finding->head_stack;
        key.thread = block->origin.thread;
        key.birth_slice =
            heap_account_key(WIRE_HEAP_PRESENT, WIRE_POOL_HEAP, block->origin, block->state)
                .birth_slice;
        key.kind = finding->is_indirect ? FINDING_INDIRECT : FINDING_DIRECT;
    }
    struct sum *sum = &sums[hash_index(hash_bytes(0, &key, sizeof key), SUM_BITS)];
    if (memcmp(&sum->key, &key, sizeof key) != 0)
        write_sum(sum);
    sum->key = key;
    amount_add(&sum->amount, heap_account_amount(block));
}

/* A thread that has just been joined is still there for a moment. */
static uint32_t count_other_threads(const struct scan_exit *exit)
{
    uint64_t deadline_us = clock_now_us() + LEAVING_US;
    uint64_t still_count = exit ? 2 : 1;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        int state = atomic_load(&thread->state);
        if ((state != THREAD_ENDED && state != THREAD_RETIRED) ||
            (exit && thread->tid == exit->tid))
            continue;
        still_count += thread->tid == target.pid;
        while (thread->tid != target.pid && sys_thread_exists(thread->tid) &&
               clock_now_us() < deadline_us)
            sys_sleep(LEAVING_PAUSE_US);
    }
    uint64_t count = task_status_number("Threads");
    return count >= still_count && (exit || count > still_count) ? (uint32_t)(count - still_count)
                                                                 : 1;
}

static void write_scan(struct scan_result result, uint64_t began_us, bool at_exit,
                       uint32_t other_threads)
{
    uint64_t now_us = clock_now_us();
    struct chunk *out = writer_begin_record(WIRE_SCAN);
    chunk_add_time(out, now_us);
    chunk_add_number(out, now_us - began_us);
    chunk_add_number(out, result.outcome);
    chunk_add_number(out, result.method);
    chunk_add_number(out, at_exit);
    chunk_add_number(out, other_threads);
    chunk_add_number(out, result.passes);
    chunk_add_number(out, result.read_bytes);
    writer_end_record();
}

bool scan_records_scan(struct scan_order order)
{
    uint64_t began_us = clock_now_us();
    order.other_threads = count_other_threads(order.exit);
    /* A scan that nobody asked for disturbs no thread. */
    if (order.other_threads && order.exit && !order.is_hurried)
        order.other_threads = halt_begin(order.exit->tid);
    order.has_swap = task_status_number("VmSwap") > 0;
    order.report = add_finding;
    memset(sums, 0, sizeof sums);

    struct scan_result result = scan_run(&order);
    halt_end();
    message_debug("a scan %s read %ld bytes in %d passes and %ld us, with outcome %d",
                  result.method == WIRE_SCAN_OF_SAMPLES ? "of samples" : "from the roots",
                  (long)result.read_bytes, (int)result.passes, (long)(clock_now_us() - began_us),
                  (int)result.outcome);
    if (result.outcome == WIRE_SCAN_TOO_SLOW)
        return false;
    for (size_t i = 0; i < LENGTH_OF(sums); i++)
        write_sum(&sums[i]);
    heap_records_collect();
    write_scan(result, began_us, order.exit != NULL, order.other_threads);
    return true;
}

void scan_records_skip(void)
{
    write_scan((struct scan_result){.outcome = WIRE_SCAN_TOO_SLOW}, clock_now_us(), true, 0);
}

void scan_records_memory(void)
{
    struct resident_memory memory;
    if (!regions_measure(&memory))
        return;
    struct chunk *out = writer_begin_record(WIRE_MEMORY);
    chunk_add_time(out, clock_now_us());
    chunk_add_number(out, process_records_resident_bytes());
    chunk_add_number(out, memory.allocator_bytes);
    chunk_add_number(out, memory.mapped_bytes);
    chunk_add_number(out, memory.shim_bytes);
    chunk_add_number(out, process_records_anonymous_bytes());
    writer_end_record();
}
