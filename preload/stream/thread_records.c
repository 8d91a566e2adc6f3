#include "stream/thread_records.h"

#include "base/clock.h"
#include "sample/cpu.h"
#include "sample/cpu_event.h"
#include "sample/cpu_signal.h"
#include "sample/wait.h"
#include "stream/account.h"
#include "stream/definitions.h"
#include "stream/rota.h"
#include "stream/writer.h"

enum {
    UNCHANGED_EVERY_US = US_PER_SECOND,
    /* Each thread puts off the next pass over all their names and events by this much. */
    UPKEEP_US_PER_THREAD = 200,
    CHECK_US = 80 * US_PER_MS,
    LONG_IDLE_LOOKS = 8,
    FEW_THREADS = 1
};

static uint32_t thread_count;
static uint32_t record_count;
static uint64_t next_upkeep_us;
static uint64_t last_look_us; /* 0 before the first. */
static uint64_t look_gap_us;
/* What threads_change_count() was when no start, and no end, was left to write. */
static uint64_t announced_changes;
static uint64_t retired_changes;

static bool is_announced(const struct thread *thread)
{
    return thread->watch.announced && thread->watch.thread_id == thread->id;
}

static bool is_watched(struct thread *thread)
{
    return atomic_load(&thread->state) == THREAD_RUNNING && is_announced(thread);
}

static void announce(struct thread *thread, bool ended)
{
    account_open(thread, ended);
    rota_add(thread);
}

static void announce_new_threads(void)
{
    uint64_t changes = threads_change_count();
    if (changes == announced_changes)
        return;
    announced_changes = changes;
    thread_count = 0;
    record_count = 0;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        int state = atomic_load(&thread->state);
        record_count++;
        thread_count += state == THREAD_RUNNING;
        if (state == THREAD_ENDED && thread->end_us < account_coverage.since_us &&
            !is_announced(thread))
            thread_retire(thread);
        else if ((state == THREAD_RUNNING || state == THREAD_ENDED) && !is_announced(thread))
            announce(thread, state == THREAD_ENDED);
    }
}

void thread_records_begin(struct thread_coverage coverage)
{
    account_coverage = coverage;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        thread->watch.announced = false;
    announced_changes = retired_changes = next_upkeep_us = last_look_us = 0;
    rota_reset();
    announce_new_threads();
}

static void retire_ended_threads(uint64_t by_us)
{
    if (retired_changes == announced_changes)
        return;
    bool is_done = true;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (atomic_load(&thread->state) != THREAD_ENDED || !is_announced(thread))
            continue;
        if (thread->end_us > by_us) {
            is_done = false;
            continue;
        }
        account_set_name(thread, thread->end_name);
        account_retire(thread, thread->end_us, thread->end_cpu_ns);
    }
    if (is_done)
        retired_changes = announced_changes;
}

static void keep_up_threads(uint64_t now_us)
{
    if (now_us < next_upkeep_us)
        return;
    next_upkeep_us = now_us + (uint64_t)thread_count * UPKEEP_US_PER_THREAD;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (!is_watched(thread))
            continue;
        cpu_event_review(thread, account_coverage.cpu_hz, now_us);
        /* A sleeper's name can wait until it wakes, or until its account is closed. */
        if (now_us >= thread->watch.next_name_us && thread->watch.idle_ticks < LONG_IDLE_LOOKS)
            account_refresh_name(thread, now_us);
    }
}

/* An inline system call, or libc itself, can replace the shim's handler past every hook. */
static void check_signal(uint64_t now_us)
{
    static uint64_t next_check_us;
    if (!account_coverage.cpu_hz || now_us < GREATER(next_check_us, target.start_us + CHECK_US))
        return;
    next_check_us = now_us + CHECK_US;
    int number = cpu_signal();
    cpu_signal_renew();
    if (number != cpu_signal())
        cpu_events_close_all();
}

static void write_cpu_samples(uint64_t by_us)
{
    for (const struct cpu_sample *sample; (sample = cpu_samples_peek()) && sample->time_us <= by_us;
         cpu_samples_pop()) {
        if (!account_coverage.cpu_hz)
            continue;
        uint32_t stack = definitions_stack_of_frames(sample->frames, sample->depth, sample->cut,
                                                     &sample->labels);
        writer_add_trace(&sample->labels.ids);
        writer_add_cpu(sample->thread_id, sample->time_us, stack, sample->weight);
    }
}

/* Readers must know a thread before its samples, and have its samples before its end. So only
 * what had happened before each list was read is written. */
void thread_records_collect(void)
{
    uint64_t began_us = clock_now_us();
    announce_new_threads();
    write_cpu_samples(began_us);
    retire_ended_threads(began_us);
    keep_up_threads(began_us);
    check_signal(began_us);
}

static void look_at(struct thread *thread)
{
    struct thread_watch *watch = &thread->watch;
    uint64_t cpu_ns = clock_cpu_ns(clock_of_thread(thread->tid));
    uint64_t now_us = clock_now_us();
    if (cpu_ns == 0) {
        /* It is gone. Unless it has just said so, it left by a way that ran no destructor. */
        if (atomic_load(&thread->state) == THREAD_RUNNING) {
            cpu_stop_thread(thread);
            account_retire(thread, now_us, watch->cpu_ns);
        }
        return;
    }
    bool unchanged = watch->blocked && cpu_ns == watch->cpu_ns;
    watch->idle_ticks = unchanged ? watch->idle_ticks + 1 : 0;
    if (unchanged) {
        watch->still_until_us = now_us;
        if (now_us - watch->accounted_us >= UNCHANGED_EVERY_US)
            account_write_wall(thread, now_us,
                               &(struct sighting){WIRE_THREAD_UNCHANGED, .cpu_ns = cpu_ns});
    } else {
        struct sighting sighting = wait_look(thread, cpu_ns);
        /* Weighed by the thread's age alone, its first wait would lose time to later ones. */
        if (watch->accounted_us == GREATER(thread->start_us, account_coverage.since_us))
            sighting.gap_us = look_gap_us;
        /* The holder may have started since the last look, and readers must know it first. */
        if (sighting.cause && sighting.cause->holder_tid)
            announce_new_threads();
        account_write_wall(thread, now_us, &sighting);
    }
}

static bool visit(struct thread *thread)
{
    if (!is_watched(thread))
        return false;
    look_at(thread);
    return thread->watch.idle_ticks < LONG_IDLE_LOOKS;
}

/* A thread that is briefer than the gap between looks has only this chance to be seen. */
static void look_at_new_threads(void)
{
    if (threads_change_count() == announced_changes)
        return;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (atomic_load(&thread->state) == THREAD_RUNNING && !is_announced(thread)) {
            announce(thread, false);
            look_at(thread);
        }
    }
}

uint64_t thread_records_look(void)
{
    uint64_t before_ns = thread_count > FEW_THREADS ? clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    uint64_t now_us = clock_now_us();
    look_gap_us = last_look_us ? now_us - last_look_us : US_PER_SECOND / account_coverage.wall_hz;
    last_look_us = now_us;
    rota_run(thread_count, record_count, visit);
    look_at_new_threads();
    return before_ns ? (clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) / NS_PER_US : 0;
}

void thread_records_settle(void)
{
    thread_records_collect();
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (!is_announced(thread))
            continue;
        uint64_t cpu_ns = clock_cpu_ns(clock_of_thread(thread->tid));
        account_refresh_name(thread, clock_now_us());
        account_close(thread, clock_now_us(), GREATER(cpu_ns, thread->watch.cpu_ns));
    }
}

void thread_records_open_files(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (atomic_load(&thread->state) == THREAD_RUNNING)
            account_open_files(thread);
    }
}

void thread_records_forget_files(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        thread->watch = (struct thread_watch){0};
}
