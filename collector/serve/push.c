#include "serve/push.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/threads.h"
#include "base/units.h"
#include "serve/push_client.h"
#include "serve/push_requests.h"
#include "store/reader.h"

enum {
    POLL_US = 250 * MILLISECOND_US,
    FLUSH_US = 5 * SECOND_US,
    QUIET_US = 60 * SECOND_US,
    MAX_AGE_S = 55 * 60, /* Pyroscope refuses what is an hour old, by its own clock. */
    MAX_ATTEMPTS = 5,
    FIRST_BACK_OFFS_PER_INTERVAL = 10,
    MAX_BACK_OFF_INTERVALS = 4,
};

struct pusher {
    struct push_settings settings;
    push_listener *listener;
    struct push_client *client;
    struct store_reader *reader;
    pthread_t thread;
    bool is_running;
    sem_t stop;
    _Atomic int64_t deadline_us; /* INT64_MAX until it is told to stop. */

    /* The rest belongs to the thread. */
    struct push_budget budget;
    struct push_requests backlog; /* Oldest first. */
    struct push_counts counts;
    int64_t read_to_us; /* Unix time. */
    int64_t back_off_us;
    int64_t next_send_us;
    int64_t quiet_until_us;
    bool has_told_trouble;
    size_t told_shortfall;
};

static bool is_stopping(struct pusher *pusher)
{
    return atomic_load(&pusher->deadline_us) != INT64_MAX;
}

static struct push_counts counts_of(const struct pusher *pusher)
{
    struct push_counts counts = pusher->counts;
    counts.coarsened = pusher->backlog.coarsened_count;
    counts.unlabelled = pusher->backlog.unlabelled_count;
    return counts;
}

/* With no trouble, it speaks only of a recovery, or of something newly lost. */
static void tell(struct pusher *pusher, const struct error *trouble)
{
    struct push_counts counts = counts_of(pusher);
    size_t shortfall = counts.coarsened + counts.unlabelled + counts.skipped_intervals;
    for (size_t i = 0; i < PUSH_LOSSES; i++)
        shortfall += counts.lost[i];
    bool has_recovered = !trouble && pusher->has_told_trouble;
    bool is_news = trouble || shortfall != pusher->told_shortfall;
    if (!has_recovered && (!is_news || clock_now_us() < pusher->quiet_until_us))
        return;
    pusher->quiet_until_us = clock_now_us() + QUIET_US;
    pusher->has_told_trouble = trouble;
    pusher->told_shortfall = shortfall;
    pusher->listener(trouble, &counts);
}

static void remove_oldest(struct pusher *pusher, size_t *tally)
{
    struct push_request *requests = pusher->backlog.list.items;
    text_free(&requests->body);
    memmove(requests, requests + 1, --pusher->backlog.list.count * sizeof *requests);
    ++*tally;
}

static int64_t oldest_acceptable_us(void)
{
    return clock_unix_us() - (int64_t)MAX_AGE_S * SECOND_US;
}

static void trim_backlog(struct pusher *pusher)
{
    const struct push_requests *backlog = &pusher->backlog;
    while (backlog->list.count && backlog->list.items->from_us < oldest_acceptable_us())
        remove_oldest(pusher, &pusher->counts.lost[PUSH_LOSS_AGE]);
    uint64_t size_bytes = 0;
    for (size_t i = 0; i < backlog->list.count; i++)
        size_bytes += backlog->list.items[i].body.length;
    while (size_bytes > pusher->settings.backlog_bytes) {
        size_bytes -= backlog->list.items->body.length;
        remove_oldest(pusher, &pusher->counts.lost[PUSH_LOSS_BACKLOG]);
    }
}

static void read_interval(struct pusher *pusher, int64_t to_us)
{
    struct store_selection selection = {
        .from_us = pusher->read_to_us, .to_us = to_us, .wants_traces = true};
    pusher->read_to_us = to_us;
    if (selection.from_us < oldest_acceptable_us()) {
        pusher->counts.skipped_intervals++;
        return;
    }
    struct error error;
    struct profile *profile = store_read_profile(pusher->reader, &selection, &error);
    if (profile) {
        profile->start_us = profile->start_unix_us = selection.from_us;
        profile->end_us = to_us;
    }
    push_budget_advance(&pusher->budget, to_us);
    if (!profile || !push_requests_add(&pusher->backlog, profile, &pusher->budget, &error)) {
        pusher->counts.skipped_intervals++;
        tell(pusher, &error);
    }
    profile_free(profile);
}

static int64_t next_boundary_us(const struct pusher *pusher)
{
    int64_t every_us = pusher->settings.every_us;
    return (pusher->read_to_us / every_us + 1) * every_us;
}

static void read_finished_intervals(struct pusher *pusher)
{
    struct store_extent extent;
    struct error error;
    if (clock_unix_us() < next_boundary_us(pusher))
        return;
    if (!store_read_extent(pusher->reader, &extent, &error)) {
        tell(pusher, &error);
        return;
    }
    while (next_boundary_us(pusher) <= extent.complete_us && !is_stopping(pusher)) {
        read_interval(pusher, next_boundary_us(pusher));
        trim_backlog(pusher);
    }
}

/* It grows until a request is answered, so a long outage uses up the attempts of few profiles. The
 * clock's last digits spread out the machines of a fleet. */
static void back_off(struct pusher *pusher, int64_t least_us)
{
    int64_t every_us = pusher->settings.every_us;
    if (!pusher->back_off_us)
        pusher->back_off_us = every_us / FIRST_BACK_OFFS_PER_INTERVAL;
    else if (pusher->back_off_us * 2 <= every_us * MAX_BACK_OFF_INTERVALS)
        pusher->back_off_us *= 2;
    int64_t now_us = clock_now_us();
    int64_t pause_us = pusher->back_off_us + now_us % (pusher->back_off_us / 2);
    pusher->next_send_us = now_us + (pause_us > least_us ? pause_us : least_us);
}

static enum push_outcome send_oldest(struct pusher *pusher)
{
    struct push_request *request = pusher->backlog.list.items;
    struct error error;
    int64_t pause_us;
    enum push_outcome outcome = push_client_send(pusher->client, &request->body, &pause_us, &error);
    if (outcome == PUSH_WORTH_RETRYING) {
        back_off(pusher, pause_us);
        if (++request->attempts == MAX_ATTEMPTS)
            remove_oldest(pusher, &pusher->counts.lost[PUSH_LOSS_ATTEMPTS]);
    } else {
        pusher->back_off_us = 0;
        remove_oldest(pusher, outcome == PUSH_ACCEPTED ? &pusher->counts.accepted
                                                       : &pusher->counts.lost[PUSH_LOSS_REFUSED]);
    }
    tell(pusher, outcome == PUSH_ACCEPTED ? NULL : &error);
    return outcome;
}

static void flush(struct pusher *pusher)
{
    /* Past the present, to take in the store's last slice. */
    int64_t end_us = (clock_unix_us() / SECOND_US + 1) * SECOND_US;
    int64_t reading_from_us = clock_now_us();
    if (end_us > pusher->read_to_us)
        read_interval(pusher, end_us);
    /* The time allowed is the server's: a large interval must not use it up. */
    atomic_fetch_add(&pusher->deadline_us, clock_now_us() - reading_from_us);
    trim_backlog(pusher);
    while (pusher->backlog.list.count && clock_now_us() < atomic_load(&pusher->deadline_us) &&
           send_oldest(pusher) != PUSH_WORTH_RETRYING)
        continue;
    while (pusher->backlog.list.count)
        remove_oldest(pusher, &pusher->counts.lost[PUSH_LOSS_SHUTDOWN]);
}

static void rest(struct pusher *pusher)
{
    int64_t wake_us = clock_now_us() + POLL_US;
    if (pusher->backlog.list.count && pusher->next_send_us < wake_us)
        wake_us = pusher->next_send_us;
    struct timespec wake = {wake_us / SECOND_US, wake_us % SECOND_US * MICROSECOND_NS};
    sem_clockwait(&pusher->stop, CLOCK_MONOTONIC, &wake);
}

static void *run(void *context)
{
    struct pusher *pusher = context;
    for (; !is_stopping(pusher); rest(pusher)) {
        read_finished_intervals(pusher);
        trim_backlog(pusher);
        if (pusher->backlog.list.count && clock_now_us() >= pusher->next_send_us)
            send_oldest(pusher);
    }
    flush(pusher);
    return NULL;
}

struct pusher *pusher_new(const struct push_settings *settings, push_listener *listener,
                          struct error *error)
{
    struct pusher *pusher = memory_zeroed(1, sizeof *pusher);
    pusher->settings = *settings;
    pusher->listener = listener;
    pusher->budget.max_count = settings->max_series;
    atomic_init(&pusher->deadline_us, INT64_MAX);
    sem_init(&pusher->stop, false, 0);
    pusher->client = push_client_new(settings, &pusher->deadline_us, error);
    if (pusher->client)
        return pusher;
    pusher_free(pusher);
    return NULL;
}

bool pusher_start(struct pusher *pusher, const char *store_folder, struct error *error)
{
    pusher->reader = store_reader_open(store_folder, error);
    if (!pusher->reader)
        return false;
    pusher->read_to_us = clock_unix_us() / SECOND_US * SECOND_US;
    int failure = thread_start(&pusher->thread, run, pusher);
    pusher->is_running = !failure;
    return !failure || error_set(error, "cannot start pushing: %s", strerror(failure));
}

bool pusher_stop(struct pusher *pusher, struct push_counts *counts)
{
    if (!pusher->is_running)
        return false;
    atomic_store(&pusher->deadline_us, clock_now_us() + FLUSH_US);
    sem_post(&pusher->stop);
    pthread_join(pusher->thread, NULL);
    pusher->is_running = false;
    *counts = counts_of(pusher);
    return true;
}

void pusher_free(struct pusher *pusher)
{
    if (!pusher)
        return;
    pusher_stop(pusher, &(struct push_counts){0});
    store_reader_close(pusher->reader);
    push_client_free(pusher->client);
    push_budget_free(&pusher->budget);
    array_free(&pusher->backlog.list);
    sem_destroy(&pusher->stop);
    free(pusher);
}
