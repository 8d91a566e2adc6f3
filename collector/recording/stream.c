/* A stream's settings, clocks and ending. */
#include "recording/stream.h"

#include "base/numbers.h"

static struct process *process_of(const struct stream *stream)
{
    return &stream->profile->processes.items[stream->process];
}

void stream_cover(struct stream *stream, int64_t time_us)
{
    struct process *process = process_of(stream);
    if (time_us > process->end_us)
        process->end_us = time_us;
    profile_cover(stream->profile, time_us);
}

uint32_t stream_thread_of(const struct stream *stream, const struct wall_account *account)
{
    return account ? account->thread : stream->unknown_thread;
}

void stream_cover_thread(struct stream *stream, uint32_t index, int64_t time_us)
{
    struct thread *thread = &stream->profile->threads.items[index];
    if (time_us > thread->end_us)
        thread->end_us = time_us;
    stream_cover(stream, time_us);
}

static void settle_cpu(struct stream *stream)
{
    struct cpu_account *cpu = &stream->cpu;
    if (stream->cpu_hz && cpu->unclaimed_us > 0) {
        struct sample sample = {
            .start_us = lesser(cpu->since_us, stream->status_us),
            .end_us = stream->status_us,
            .weight_us = cpu->unclaimed_us,
            .thread = stream->unknown_thread,
            .kinds = SAMPLE_CPU | (stream->wall_hz ? SAMPLE_RUNNING : 0),
        };
        profile_add_unsampled(stream->profile, sample);
    }
    /* Records that came after the last status are ahead of the clock, which will catch up. */
    if (!stream->cpu_hz || cpu->unclaimed_us > 0)
        cpu->unclaimed_us = 0;
    cpu->since_us = stream->status_us;
}

static void close_accounts(struct stream *stream)
{
    stream_close_cpu_windows(stream);
    for (size_t i = 0; i < stream->used_accounts.count; i++) {
        struct wall_account *account = &stream->accounts.items[stream->used_accounts.items[i]];
        struct thread *thread = &stream->profile->threads.items[account->thread];
        if (account->is_blocked && stream->status_us > thread->end_us)
            thread->end_us = stream->status_us;
        wall_account_close(account, stream->profile, stream->status_us);
        account->is_listed = false;
    }
    stream->used_accounts.count = 0;
}

void stream_settle(struct stream *stream)
{
    settle_cpu(stream);
    close_accounts(stream);
}

void stream_forget(struct stream *stream)
{
    for (size_t i = 0; i < stream->accounts.count; i++)
        wall_account_free(&stream->accounts.items[i]);
    for (size_t i = 0; i < stream->cpu.windows.count; i++)
        free(stream->cpu.windows.items[i]);
    array_free(&stream->cpu.windows);
    array_free(&stream->accounts);
    array_free(&stream->used_accounts);
    scan_clear(&stream->open_scan);
    id_map_free(&stream->modules);
    id_map_free(&stream->stacks);
    id_map_free(&stream->contexts);
    id_map_free(&stream->script_functions);
    map_free(&stream->accounts_by_id);
    map_free(&stream->threads_by_tid);
}

void stream_read_settings(struct stream *stream, struct cursor *in)
{
    cursor_time(in);
    uint32_t cpu_hz = cursor_u32(in);
    uint32_t wall_hz = cursor_u32(in);
    uint32_t heap_mode = cursor_u32(in);
    uint32_t gates = 0;
    if (cursor_has_more(in))
        cursor_number(in); /* The mean gap between heap samples. */
    if (cursor_has_more(in))
        gates = cursor_u32(in);
    bool has_asked_for_map = cursor_has_more(in) && cursor_number(in);
    if (in->failed)
        return;
    if (has_asked_for_map) {
        uint32_t module = stream_generated_module(stream);
        stream->profile->code.modules.items[module].generator.is_asked_for = true;
    }
    /* The first settings also hold for the status before them. */
    if (stream->has_settings && (!cpu_hz != !stream->cpu_hz || !wall_hz != !stream->wall_hz))
        settle_cpu(stream);
    if (stream->wall_hz && !wall_hz)
        close_accounts(stream);
    stream->has_settings = true;
    stream->cpu_hz = cpu_hz;
    stream->wall_hz = wall_hz;

    struct process *process = process_of(stream);
    process->gates |= gates;
    process->has_opened_gate |= !(gates & WIRE_GATE_CLOSED);
    if (cpu_hz > process->cpu_hz)
        process->cpu_hz = cpu_hz;
    if (wall_hz > process->wall_hz)
        process->wall_hz = wall_hz;
    if (heap_mode != WIRE_HEAP_OFF)
        process->heap_mode = heap_mode <= WIRE_HEAP_FIXED ? heap_mode : WIRE_HEAP_AUTO;
}

/* Moves a clock on to its new reading, and gives what it gained. */
static int64_t advance(int64_t *clock_us, int64_t reading_us)
{
    int64_t gain_us = reading_us > *clock_us ? reading_us - *clock_us : 0;
    *clock_us += gain_us;
    return gain_us;
}

void stream_read_status(struct stream *stream, struct cursor *in)
{
    int64_t time_us = cursor_time(in);
    int64_t clock_us = cursor_amount(in);
    int64_t helper_clock_us = cursor_amount(in);
    int64_t resident_bytes = cursor_amount(in);
    if (in->failed)
        return;
    struct cpu_account *cpu = &stream->cpu;
    if (!cpu->has_clock) {
        cpu->clock_us = clock_us;
        cpu->helper_clock_us = helper_clock_us;
        cpu->has_clock = true;
    }
    int64_t gain_us = advance(&cpu->clock_us, clock_us);
    int64_t helper_gain_us = advance(&cpu->helper_clock_us, helper_clock_us);
    cpu->unclaimed_us += gain_us;
    stream->status_us = time_us;
    stream->statuses_since_checkpoint++;
    stream->profile->amount_total += (double)(gain_us + helper_gain_us);
    stream_cover(stream, time_us);

    struct process *process = process_of(stream);
    process->cpu_us += gain_us;
    process->helper_cpu_us += helper_gain_us;
    if (resident_bytes > process->peak_resident_bytes)
        process->peak_resident_bytes = resident_bytes;
    if (resident_bytes)
        timeline_add_resident(&stream->profile->timeline,
                              &(struct resident){time_us, resident_bytes, stream->process});
}

void stream_read_drops(struct stream *stream, struct cursor *in)
{
    uint64_t cause = cursor_number(in);
    uint64_t count = (uint64_t)cursor_amount(in);
    if (in->failed || cause >= WIRE_DROP_CAUSES || count <= stream->drops[cause])
        return;
    stream->profile->losses.drops[cause] += count - stream->drops[cause];
    stream->drops[cause] = count;
    process_of(stream)->drops |= 1U << cause;
}

void stream_read_end(struct stream *stream, struct cursor *in)
{
    static const enum process_ending endings[] = {[WIRE_END_EXIT] = PROCESS_EXITED,
                                                  [WIRE_END_EXEC] = PROCESS_EXECED,
                                                  [WIRE_END_STOPPED] = PROCESS_LEFT};
    int64_t time_us = cursor_time(in);
    uint64_t reason = cursor_number(in);
    uint64_t status = cursor_number(in);
    if (in->failed)
        return;
    stream_cover(stream, time_us);
    stream->is_ended = true;
    struct process *process = process_of(stream);
    process->ending = reason < LENGTH_OF(endings) ? endings[reason] : PROCESS_LEFT;
    process->status = (int)(status & MAX_STATUS);
    if (process->ending != PROCESS_EXECED)
        stream_settle(stream);
}
