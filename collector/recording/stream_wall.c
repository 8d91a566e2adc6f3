/* The records of waiting, and of the wall time under labels. */
#include "recording/stream.h"

#include "recording/common_fields.h"
#include "recording/wait_names.h"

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
    if (cursor_has_more(in))
        record->gap_us = cursor_amount(in);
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
        read_blocked(stream, in, stream_thread_of(stream, account), &record);
    if (!account)
        cursor_fail(in);
    if (in->failed || !account)
        return;
    if (record.state == WIRE_THREAD_MOVED)
        wait_name_plain(profile, WAIT_UNKNOWN, &record.stack, &record.wait);
    if (record.state == WIRE_THREAD_HIDDEN)
        wait_name_plain(profile, WAIT_HIDDEN, &record.stack, &record.wait);

    profile->amount_total += (double)(record.elapsed_us + record.cpu_us + record.queued_us);
    stream_cover_thread(stream, account->thread, record.time_us);
    if (!stream->cpu_hz && wall_account_claim_running(account, record.cpu_us))
        stream_add_running(stream, (struct sample){.end_us = record.time_us,
                                                   .weight_us = record.cpu_us,
                                                   .thread = account->thread,
                                                   .kinds = SAMPLE_RUNNING});
    wall_account_add(account, profile, &record);
}

static uint32_t read_timed_trace(struct stream *stream, struct cursor *in, uint32_t context)
{
    struct profile *profile = stream->profile;
    if (!cursor_has_more(in) || !context_times_traces(profile))
        return context;
    const char *trace_id = field_read_name(profile, in);
    const char *span_id = field_read_name(profile, in);
    return in->failed
               ? context
               : context_add_trace(profile, context ? context : stream->tags, trace_id, span_id);
}

void stream_read_label_time(struct stream *stream, struct cursor *in)
{
    struct profile *profile = stream->profile;
    struct wall_account *account = stream_use_account(stream, cursor_u32(in));
    uint32_t context = stream_context(stream, cursor_u32(in));
    struct stay stay = {.end_us = cursor_time(in)};
    stay.start_us = stay.end_us - cursor_amount(in);
    stay.elapsed_us = cursor_amount(in);
    int64_t span_begins = cursor_amount(in);
    stay.lacks_tags = cursor_number(in);
    context = read_timed_trace(stream, in, context);
    if (!account)
        cursor_fail(in);
    if (in->failed || !account)
        return;

    stay.role = context_role(profile, account->thread, context);
    stream_time_labels(stream, account);
    wall_account_stay(account, stay);
    profile->amount_total += (double)span_begins;
    if (span_begins)
        profile_add_sample(
            profile,
            &(struct sample){.start_us = stay.start_us,
                             .end_us = span_begins > 1 ? stay.end_us : stay.start_us,
                             .weight_us = span_begins,
                             .thread = stay.role,
                             .stack = code_labelled_stack(&profile->code, 0, LABEL_UNSAMPLED),
                             .kinds = SAMPLE_SPAN_BEGINS});
}
