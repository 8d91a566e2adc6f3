/* The records of time on a core. */
#include "recording/stream.h"

#include <stdlib.h>

/* A stack of 0 is time that no sample caught. */
void stream_add_running(struct stream *stream, struct sample sample)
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
                            .thread = stream_thread_of(stream, account),
                            .stack = stream_stack(stream, stack_id),
                            .kinds = SAMPLE_CPU | (stream->wall_hz ? SAMPLE_RUNNING : 0)};
    stream->profile->amount_total += (double)weight_us;
    stream->cpu.unclaimed_us -= weight_us;
    stream_cover_thread(stream, sample.thread, time_us);
    sample.thread = stream_traced_role(stream, sample.thread, stack_id);
    stream_add_running(stream, sample);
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
