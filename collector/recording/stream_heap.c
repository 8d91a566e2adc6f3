/* The records of the heap. */
#include "recording/stream.h"

#include "recording/common_fields.h"

uint32_t stream_heap_stack(struct stream *stream, uint32_t id)
{
    return stream_stack(stream, id ? id : WIRE_STACK_CUT);
}

void stream_read_origin(struct stream *stream, struct cursor *in, struct heap_change *sum)
{
    uint32_t stack_id = cursor_u32(in);
    sum->thread = stream_thread_of(stream, stream_account(stream, cursor_u32(in)));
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
    if (cursor_has_more(in))
        field_read_variances(in, sum);
    else
        heap_change_set_variances(sum);
    if (in->failed)
        return;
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
