/* The records that carry cost: CPU, wall and heap. */
#include "recording/stream.h"

#include "recording/wait_names.h"
#include <stdlib.h>

static uint32_t thread_of(const struct stream *stream, const struct wall_account *account)
{
    return account ? account->thread : stream->unknown_thread;
}

static void cover_thread(struct stream *stream, uint32_t index, int64_t time_us)
{
    struct thread *thread = &stream->profile->threads.items[index];
    if (time_us > thread->end_us)
        thread->end_us = time_us;
    stream_cover(stream, time_us);
}

/* A stack of 0 is time that no sample caught. */
static void add_running(struct stream *stream, struct sample sample)
{
    sample.start_us = sample.end_us - sample.weight_us;
    if (!sample.stack) {
        profile_add_unsampled(stream->profile, sample);
        return;
    }
    sample.variance = (float)sample.weight_us * (float)sample.weight_us;
    sample.count = 1;
    if (sample.weight_us)
        profile_add_sample(stream->profile, &sample);
}

static void add_cpu(struct stream *stream, uint32_t thread_id, int64_t time_us, uint32_t stack_id,
                    int64_t weight_us)
{
    struct wall_account *account = stream_use_account(stream, thread_id);
    struct sample sample = {.end_us = time_us,
                            .weight_us = weight_us,
                            .thread = thread_of(stream, account),
                            .stack = stream_stack(stream, stack_id),
                            .kinds = SAMPLE_CPU | (stream->wall_hz ? SAMPLE_RUNNING : 0)};
    stream->profile->amount_total += (double)weight_us;
    stream->cpu.unclaimed_us -= weight_us;
    cover_thread(stream, sample.thread, time_us);
    sample.thread = stream_traced_role(stream, sample.thread, stack_id);
    add_running(stream, sample);
    if (account && sample.stack && stream->wall_hz)
        wall_account_ran(account, stream->profile, &sample);
}

void stream_read_cpu(struct stream *stream, struct cursor *in)
{
    uint32_t thread_id = cursor_u32(in);
    int64_t time_us = cursor_time(in);
    uint32_t stack_id = cursor_u32(in);
    int64_t weight_us = cursor_amount(in);
    if (!in->failed)
        add_cpu(stream, thread_id, time_us, stack_id, weight_us);
}

void stream_read_cpu_run(struct stream *stream, struct cursor *in)
{
    int64_t first_us = in->base_us;
    for (int i = 0; i < WIRE_RUN_MAX_SAMPLES && cursor_has_more(in); i++) {
        uint32_t thread_id = cursor_u32(in);
        uint32_t stack_id = cursor_u32(in);
        int64_t weight_us = cursor_amount(in);
        in->base_us += weight_us;
        in->base_us = cursor_time(in);
        if (llabs(in->base_us - first_us) > (int64_t)MAX_TIME_US)
            cursor_fail(in);
        if (!in->failed)
            add_cpu(stream, thread_id, in->base_us, stack_id, weight_us);
    }
}

static void read_blocked(struct stream *stream, struct cursor *in, uint32_t thread,
                         struct wall_record *record)
{
    struct profile *profile = stream->profile;
    uint32_t stack_id = cursor_u32(in);
    uint32_t call_number = cursor_u32(in);
    uint64_t object_kind = cursor_number(in);
    struct bytes object = cursor_string(in);
    uint32_t lock_module = id_map_get(&stream->modules, cursor_u32(in));
    uint64_t lock_address = cursor_number(in);
    uint32_t holder_tid = cursor_u32(in);
    if (in->failed)
        return;
    struct wait wait = profile->waits.items[0];
    wait.action = wait_action(profile, call_number);
    wait.object_kind = object_kind < WIRE_OBJECT_OTHER ? object_kind : WIRE_OBJECT_OTHER;
    if (profile_keeps_wait_details(profile)) {
        uint32_t holder = map_get(&stream->threads_by_tid, holder_tid, 0);
        wait.object = names_clean(&profile->code.names, object.start, object.length);
        wait.holder = holder_tid && holder != MAP_ABSENT ? holder : 0;
        if (lock_module != MAP_ABSENT)
            wait.lock = code_location(&profile->code, lock_module, lock_address, true);
    }
    record->stack = stream_stack(stream, stack_id);
    record->role = stream_traced_role(stream, thread, stack_id);
    wait_name(profile, wait, &record->stack, &record->wait);
}

void stream_read_wall(struct stream *stream, struct cursor *in)
{
    struct profile *profile = stream->profile;
    struct wall_account *account = stream_use_account(stream, cursor_u32(in));
    struct wall_record record = {.time_us = cursor_time(in)};
    record.elapsed_us = cursor_amount(in);
    record.still_us = cursor_amount(in);
    record.cpu_us = cursor_amount(in);
    record.queued_us = cursor_amount(in);
    uint64_t state = cursor_number(in);
    record.state = state <= WIRE_THREAD_UNCHANGED ? state : WIRE_THREAD_MOVED;
    if (record.state == WIRE_THREAD_BLOCKED)
        read_blocked(stream, in, thread_of(stream, account), &record);
    if (!account)
        cursor_fail(in);
    if (in->failed || !account)
        return;
    if (record.state == WIRE_THREAD_MOVED)
        wait_name_plain(profile, WAIT_UNKNOWN, &record.stack, &record.wait);
    if (record.state == WIRE_THREAD_HIDDEN)
        wait_name_plain(profile, WAIT_HIDDEN, &record.stack, &record.wait);

    profile->amount_total += (double)(record.elapsed_us + record.cpu_us + record.queued_us);
    cover_thread(stream, account->thread, record.time_us);
    if (!stream->cpu_hz)
        add_running(stream, (struct sample){.end_us = record.time_us,
                                            .weight_us = record.cpu_us,
                                            .thread = account->thread,
                                            .kinds = SAMPLE_RUNNING});
    wall_account_add(account, profile, &record);
}

uint32_t stream_heap_stack(struct stream *stream, uint32_t id)
{
    return stream_stack(stream, id ? id : WIRE_STACK_CUT);
}

void stream_read_origin(struct stream *stream, struct cursor *in, struct heap_change *sum)
{
    uint32_t stack_id = cursor_u32(in);
    sum->thread = thread_of(stream, stream_account(stream, cursor_u32(in)));
    sum->birth_us = cursor_time(in);
    if (in->failed)
        return;
    sum->stack = stream_heap_stack(stream, stack_id);
    sum->thread = stream_role(stream, sum->thread, stack_id);
}

void stream_read_amounts(struct stream *stream, struct cursor *in, struct heap_change *sum)
{
    sum->samples = cursor_amount(in);
    sum->sampled_bytes = cursor_amount(in);
    sum->bytes = cursor_amount(in);
    sum->blocks = (double)cursor_amount(in) / WIRE_BLOCK_SCALE;
    if (in->failed)
        return;
    heap_change_set_variances(sum);
    stream->profile->amount_total +=
        (double)(sum->bytes + sum->sampled_bytes + sum->samples) + sum->blocks;
}

void stream_read_heap(struct stream *stream, struct cursor *in)
{
    static const uint32_t effects[] = {
        [WIRE_HEAP_ALLOCATED] = HEAP_COUNTS | HEAP_ADDS,
        [WIRE_HEAP_FREED] = HEAP_REMOVES,
        [WIRE_HEAP_FREED_SOON] = HEAP_REMOVES | HEAP_BRIEF,
        [WIRE_HEAP_PRESENT] = HEAP_ADDS,
        [WIRE_HEAP_COUNTED] = HEAP_COUNTS,
    };
    struct profile *profile = stream->profile;
    struct heap_change change = {.time_us = cursor_time(in), .heap = stream->heap};
    uint64_t kind = cursor_number(in);
    uint64_t pool = cursor_number(in);
    stream_read_origin(stream, in, &change);
    stream_read_amounts(stream, in, &change);
    if (in->failed || kind >= LENGTH_OF(effects) || pool > WIRE_POOL_MAPPED ||
        !context_is_profiled(profile, change.thread))
        return;
    const struct heap *heap = &profile->timeline.heaps.items[stream->heap];
    change.effects = effects[kind] | (pool == WIRE_POOL_MAPPED ? HEAP_MAPPED : 0);
    change.peaks_before = heap->peak_count;
    stream_cover(stream, change.time_us);
    /* Listing the live blocks takes time, but they were all there when the checkpoint began. */
    stream->is_heap_changed |= kind != WIRE_HEAP_PRESENT;
    if (!stream->is_heap_changed && stream->statuses_since_checkpoint <= 1)
        change.time_us = heap->start_us;
    timeline_add_heap_change(&profile->timeline, &change);
}

void stream_read_peak(struct stream *stream, struct cursor *in)
{
    int64_t time_us = cursor_time(in);
    if (in->failed)
        return;
    struct heap *heap = &stream->profile->timeline.heaps.items[stream->heap];
    heap->peak_us = time_us;
    heap->peak_count++;
}
