/* The records of time on a core. */
#include "recording/stream.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/units.h"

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

/* Counts the clock's time as covered by records, and gives a sample of it with no stack. */
static struct sample claim(struct stream *stream, struct wall_account *account, int64_t time_us,
                           int64_t clock_us)
{
    struct sample sample = {.start_us = time_us - clock_us,
                            .end_us = time_us,
                            .weight_us = clock_us,
                            .thread = stream_thread_of(stream, account),
                            .kinds = SAMPLE_CPU};
    if (stream->wall_hz)
        sample.kinds |= account ? wall_account_claim_running(account, clock_us) : SAMPLE_RUNNING;
    stream->profile->amount_total += (double)clock_us;
    stream->cpu.unclaimed_us -= clock_us;
    stream_cover_thread(stream, sample.thread, time_us);
    return sample;
}

static struct cpu_window **window_of(struct stream *stream, const struct wall_account *account)
{
    size_t index = (size_t)(account - stream->accounts.items);
    array_extend(&stream->cpu.windows, index + 1);
    return &stream->cpu.windows.items[index];
}

static void close_window(struct stream *stream, const struct wall_account *account)
{
    struct cpu_window **window = window_of(stream, account);
    if (*window)
        cpu_window_close(*window, stream->profile);
    free(*window);
    *window = NULL;
}

void stream_close_cpu_windows(struct stream *stream)
{
    for (size_t i = 0; i < stream->used_accounts.count; i++)
        close_window(stream, &stream->accounts.items[stream->used_accounts.items[i]]);
}

void stream_time_labels(struct stream *stream, struct wall_account *account)
{
    if (!account->times_labels)
        close_window(stream, account);
    account->times_labels = true;
}

/* Queued time follows running time, so the part that goes with this stretch has no stack either. */
static void queue_as_unsampled(struct stream *stream, struct wall_account *account,
                               struct sample sample)
{
    if (!account || !stream->wall_hz || !stream->cpu_hz || account->times_labels)
        return;
    sample.stack = code_labelled_stack(&stream->profile->code, 0, LABEL_UNSAMPLED);
    wall_account_ran(account, stream->profile, &sample);
}

struct cpu_entry {
    uint32_t thread_id;
    uint32_t stack_id;
    int64_t time_us;
    int64_t clock_us;
    int64_t nominal_us; /* 0 if the clock's time is the sample's weight. */
    uint32_t periods;
};

static void add_cpu(struct stream *stream, const struct cpu_entry *entry)
{
    struct wall_account *account = stream_use_account(stream, entry->thread_id);
    /* A shim that gives nominal weights also times labels, but a sample may be the first to come.
     */
    if (account && entry->nominal_us && stream->wall_hz &&
        (stream->trace_id || stream_context(stream, entry->stack_id)))
        stream_time_labels(stream, account);
    struct sample sample = claim(stream, account, entry->time_us, entry->clock_us);
    sample.stack = entry->periods ? stream_stack(stream, entry->stack_id) : 0;
    sample.thread = stream_traced_role(stream, sample.thread, entry->stack_id);
    if (account && sample.stack && entry->nominal_us) {
        struct cpu_window **window = window_of(stream, account);
        if (!*window) {
            *window = memory_zeroed(1, sizeof **window);
            (*window)->first_context = stream_context(stream, entry->stack_id);
        }
        sample.weight_us = entry->nominal_us;
        sample.count = entry->periods;
        cpu_window_add(*window, stream->profile, &sample, entry->clock_us);
    } else {
        stream_add_running(stream, sample);
    }
    if (account && sample.stack && stream->wall_hz)
        wall_account_ran(account, stream->profile, &sample);
    else if (!entry->periods)
        queue_as_unsampled(stream, account, sample);
}

void stream_read_cpu(struct stream *stream, struct cursor *in)
{
    struct cpu_entry entry = {.thread_id = cursor_u32(in), .periods = 1};
    entry.time_us = cursor_time(in);
    entry.stack_id = cursor_u32(in);
    entry.clock_us = cursor_amount(in);
    if (!in->failed)
        add_cpu(stream, &entry);
}

static void read_entries(struct stream *stream, struct cursor *in, bool have_nominal_weights)
{
    int64_t first_us = in->base_us;
    for (int i = 0; i < WIRE_RUN_MAX_SAMPLES && cursor_has_more(in); i++) {
        struct cpu_entry entry = {.thread_id = cursor_u32(in), .periods = 1};
        entry.stack_id = cursor_u32(in);
        entry.clock_us = cursor_amount(in);
        in->base_us += entry.clock_us;
        entry.time_us = in->base_us = cursor_time(in);
        if (have_nominal_weights) {
            entry.periods = cursor_u32(in);
            entry.nominal_us = cursor_amount(in);
        }
        if (llabs(in->base_us - first_us) > (int64_t)MAX_TIME_US)
            cursor_fail(in);
        if (!in->failed)
            add_cpu(stream, &entry);
    }
}

void stream_read_cpu_run(struct stream *stream, struct cursor *in)
{
    read_entries(stream, in, false);
}

void stream_read_cpu_samples(struct stream *stream, struct cursor *in)
{
    read_entries(stream, in, true);
}

/* More than this without a sample is no accident: the thread had no timer, or blocked it. */
static bool could_be_missed(const struct stream *stream, int64_t cpu_us)
{
    enum { MOST_PERIODS = 8, USUAL_HZ = 100 };
    return stream->cpu_hz && cpu_us <= MOST_PERIODS * SECOND_US / lesser(stream->cpu_hz, USUAL_HZ);
}

void stream_read_cpu_rest(struct stream *stream, struct cursor *in)
{
    struct profile *profile = stream->profile;
    struct wall_account *account = stream_use_account(stream, cursor_u32(in));
    int64_t time_us = cursor_time(in);
    int64_t clock_us = cursor_amount(in);
    struct peer_key peers = {profile->processes.items[stream->process].name,
                             .module = id_map_get(&stream->modules, cursor_u32(in)),
                             .is_forked = stream->is_forked};
    peers.address = cursor_number(in);
    if (!account || !clock_us)
        cursor_fail(in);
    if (in->failed || !account)
        return;

    struct sample rest = claim(stream, account, time_us, clock_us);
    struct cpu_window *window = *window_of(stream, account);
    if (!could_be_missed(stream, clock_us)) {
        profile_add_unsampled(profile, rest);
        queue_as_unsampled(stream, account, rest);
    } else if (!window) {
        cpu_peers_borrow(stream->peers, profile, peers, &rest);
    } else {
        window->clock_us += clock_us;
        if (!window->has_filled)
            cpu_peers_lend(stream->peers, profile, peers,
                           (struct loan){window->samples[0].stack, window->first_context,
                                         window->nominal_us, window->clock_us});
    }
    close_window(stream, account);
}
