/* The records that tell leaks from other growth: memory readings and scans. */
#include "recording/stream.h"

void stream_read_memory(struct stream *stream, struct cursor *in)
{
    struct footprint footprint = {.time_us = cursor_time(in), .process = stream->process};
    footprint.resident_bytes = cursor_amount(in);
    footprint.allocator_bytes = cursor_amount(in);
    footprint.mapped_bytes = cursor_amount(in);
    footprint.shim_bytes = cursor_amount(in);
    footprint.anonymous_bytes = cursor_has_more(in) ? cursor_amount(in) : 0;
    if (in->failed)
        return;
    stream->profile->amount_total += (double)(footprint.resident_bytes + footprint.allocator_bytes +
                                              footprint.mapped_bytes + footprint.shim_bytes);
    stream_cover(stream, footprint.time_us);
    timeline_add_footprint(&stream->profile->timeline, &footprint);
}

void stream_read_lost(struct stream *stream, struct cursor *in)
{
    struct lost_blocks lost = {.sum.heap = stream->heap};
    stream_read_origin(stream, in, &lost.sum);
    bool is_indirect = cursor_at_most(in, 1);
    uint32_t head_id = cursor_u32(in);
    stream_read_amounts(stream, in, &lost.sum);
    if (in->failed || !context_is_profiled(stream->profile, lost.sum.thread))
        return;
    if (is_indirect)
        lost.head_stack = stream_heap_stack(stream, head_id);
    array_push(&stream->open_scan.lost, lost);
}

void stream_read_held(struct stream *stream, struct cursor *in)
{
    uint32_t stack_id = cursor_u32(in);
    uint32_t module = id_map_get(&stream->modules, cursor_u32(in));
    uint64_t address = cursor_number(in);
    struct held_bytes held = {.bytes = cursor_amount(in)};
    if (in->failed || module == MAP_ABSENT)
        return;
    held.stack = stream_heap_stack(stream, stack_id);
    held.global = code_location(&stream->profile->code, module, address, true);
    stream->profile->amount_total += (double)held.bytes;
    array_push(&stream->open_scan.held, held);
}

void stream_read_scan(struct stream *stream, struct cursor *in)
{
    struct scan scan = stream->open_scan;
    stream->open_scan = (struct scan){0};
    scan.end_us = cursor_time(in);
    scan.duration_us = cursor_amount(in);
    uint32_t outcome = cursor_u32(in);
    uint64_t method = cursor_number(in);
    scan.method = method <= WIRE_SCAN_THROUGH_CHUNKS ? method : WIRE_SCAN_OF_SAMPLES;
    scan.is_at_exit = cursor_number(in);
    scan.running_threads = cursor_u32(in);
    scan.passes = cursor_u32(in);
    scan.read_bytes = cursor_amount(in);
    scan.is_done = !in->failed && outcome == WIRE_SCAN_DONE;

    struct process *process = &stream->profile->processes.items[stream->process];
    if (!in->failed) {
        process->scan_count++;
        process->scan_outcome = outcome;
        stream_cover(stream, scan.end_us);
    }
    scan_clear(scan.is_done ? &process->scan : &scan);
    if (scan.is_done)
        process->scan = scan;
}
