#include "stream/thread_records.h"

#include "base/clock.h"
#include "sample/cpu.h"
#include "sample/cpu_event.h"
#include "sample/wait.h"
#include "stream/rota.h"
#include "stream/writer.h"

enum {
    UNCHANGED_EVERY_US = US_PER_SECOND,
    /* Threads are mostly named just after they start, so names are read ever less often. */
    NAME_MIN_US = 10 * US_PER_MS,
    NAME_MAX_US = 10 * US_PER_SECOND,
    /* Each thread puts off the next pass over all their names and events by this much. */
    UPKEEP_US_PER_THREAD = 200,
    LONG_IDLE_LOOKS = 8,
    FEW_THREADS = 1
};

static struct thread_coverage covered;
static uint32_t thread_count;
static uint32_t record_count;
static uint64_t next_upkeep_us;
/* What threads_change_count() was when no start, and no end, was left to write. */
static uint64_t announced_changes;
static uint64_t retired_changes;

static void write_thread(const struct thread *thread)
{
    struct chunk *out = writer_begin_record(WIRE_THREAD);
    chunk_add_number(out, thread->watch.thread_id);
    chunk_add_number(out, (uint64_t)thread->tid);
    chunk_add_time(out, GREATER(thread->start_us, covered.since_us));
    chunk_add_text(out, thread->watch.name);
    writer_end_record();
}

static void set_name(struct thread *thread, const char *name)
{
    if (strcmp(name, thread->watch.name) == 0)
        return;
    memcpy(thread->watch.name, name, TASK_NAME_BYTES);
    write_thread(thread);
}

static void refresh_name(struct thread *thread, uint64_t now_us)
{
    char name[TASK_NAME_BYTES] = {0};
    uint64_t age_us = now_us - LESSER(now_us, thread->start_us);
    thread->watch.next_name_us = now_us + LESSER(age_us + NAME_MIN_US, NAME_MAX_US);
    if (wait_read_name(thread, name))
        set_name(thread, name);
}

static void close_files(struct thread *thread)
{
    cpu_event_close(thread);
    if (thread->watch.thread_id)
        wait_close_thread(thread);
    thread->watch = (struct thread_watch){0};
}

static void open_files(struct thread *thread)
{
    if (thread->watch.thread_id == thread->id)
        return;
    close_files(thread);
    thread->watch.thread_id = thread->id;
    wait_open_thread(thread);
}

static void announce(struct thread *thread, bool ended)
{
    struct thread_watch *watch = &thread->watch;
    bool from_its_start = thread->start_us >= covered.since_us;
    open_files(thread);
    watch->announced = true;
    watch->blocked = false;
    watch->idle_ticks = 0;
    rota_add(thread);
    watch->accounted_us = from_its_start ? thread->start_us : covered.since_us;
    watch->still_until_us = watch->accounted_us;
    watch->next_name_us = clock_now_us() + NAME_MIN_US;
    watch->cpu_ns =
        from_its_start ? thread->start_cpu_ns : clock_cpu_ns(clock_of_thread(thread->tid));
    watch->queued_ns = 0;
    if (!from_its_start || !thread->seen_from_birth)
        wait_read_queued_ns(thread, &watch->queued_ns);
    if (ended)
        memcpy(watch->name, thread->end_name, TASK_NAME_BYTES);
    else
        wait_read_name(thread, watch->name);
    write_thread(thread);
}

static uint64_t advance_us(uint64_t *total_ns, uint64_t now_ns)
{
    uint64_t before_ns = *total_ns;
    *total_ns = GREATER(before_ns, now_ns);
    return *total_ns / NS_PER_US - before_ns / NS_PER_US;
}

static void write_wall(struct thread *thread, uint64_t now_us, const struct sighting *sighting)
{
    struct thread_watch *watch = &thread->watch;
    bool blocked = sighting->state == WIRE_THREAD_BLOCKED;
    const struct trace *trace = sighting->trace;
    uint32_t stack =
        blocked ? writer_stack_of_frames(trace->frames, trace->depth, trace->cut, sighting->labels)
                : 0;
    struct wire_place lock = writer_place(blocked ? sighting->cause->lock : 0);
    uint64_t queued_ns = watch->queued_ns;
    if (sighting->cpu_ns != watch->cpu_ns)
        wait_read_queued_ns(thread, &queued_ns);
    now_us = GREATER(now_us, watch->still_until_us);

    if (blocked)
        writer_add_trace(&sighting->labels->ids);
    struct chunk *out = writer_begin_record(WIRE_WALL);
    chunk_add_number(out, watch->thread_id);
    chunk_add_time(out, now_us);
    chunk_add_number(out, now_us - watch->accounted_us);
    chunk_add_number(out, watch->still_until_us - watch->accounted_us);
    chunk_add_number(out, advance_us(&watch->cpu_ns, sighting->cpu_ns));
    chunk_add_number(out, advance_us(&watch->queued_ns, queued_ns));
    chunk_add_number(out, sighting->state);
    if (blocked) {
        chunk_add_number(out, stack);
        chunk_add_number(out, (uint64_t)(sighting->cause->system_call + 1));
        chunk_add_number(out, sighting->cause->object_kind);
        chunk_add_text(out, sighting->cause->object);
        chunk_add_number(out, lock.module_id);
        chunk_add_number(out, lock.address);
        chunk_add_number(out, (uint64_t)sighting->cause->holder_tid);
    }
    writer_end_record();
    watch->accounted_us = now_us;
    watch->still_until_us = now_us;
    watch->blocked = blocked || sighting->state == WIRE_THREAD_UNCHANGED;
}

static void close_account(struct thread *thread, uint64_t now_us, uint64_t cpu_ns)
{
    cpu_event_close(thread);
    uint64_t unsampled_us = cpu_claim_us(thread, cpu_ns);
    if (covered.cpu_hz && unsampled_us)
        writer_add_cpu(thread->watch.thread_id, now_us, WIRE_STACK_NONE, unsampled_us);
    if (thread->watch.blocked && cpu_ns == thread->watch.cpu_ns)
        thread->watch.still_until_us = GREATER(now_us, thread->watch.still_until_us);
    if (covered.wall)
        write_wall(thread, now_us, &(struct sighting){WIRE_THREAD_RUNNING, .cpu_ns = cpu_ns});
    thread->watch.announced = false;
}

static void retire(struct thread *thread, uint64_t end_us, uint64_t cpu_ns)
{
    close_account(thread, end_us, cpu_ns);
    struct chunk *out = writer_begin_record(WIRE_THREAD_END);
    chunk_add_number(out, thread->watch.thread_id);
    chunk_add_time(out, end_us);
    writer_end_record();
    close_files(thread);
    thread_retire(thread);
}

static bool is_announced(const struct thread *thread)
{
    return thread->watch.announced && thread->watch.thread_id == thread->id;
}

static bool is_watched(struct thread *thread)
{
    return atomic_load(&thread->state) == THREAD_RUNNING && is_announced(thread);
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
        if (state == THREAD_ENDED && thread->end_us < covered.since_us && !is_announced(thread))
            thread_retire(thread);
        else if ((state == THREAD_RUNNING || state == THREAD_ENDED) && !is_announced(thread))
            announce(thread, state == THREAD_ENDED);
    }
}

void thread_records_begin(struct thread_coverage coverage)
{
    covered = coverage;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        thread->watch.announced = false;
    announced_changes = retired_changes = next_upkeep_us = 0;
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
        set_name(thread, thread->end_name);
        retire(thread, thread->end_us, thread->end_cpu_ns);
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
        cpu_event_review(thread, covered.cpu_hz, now_us);
        /* A sleeper's name can wait until it wakes, or until its account is closed. */
        if (now_us >= thread->watch.next_name_us && thread->watch.idle_ticks < LONG_IDLE_LOOKS)
            refresh_name(thread, now_us);
    }
}

/* Readers must know a thread before its samples, and have its samples before its end. So only
 * what had happened before each list was read is written. */
void thread_records_collect(void)
{
    uint64_t began_us = clock_now_us();
    announce_new_threads();
    for (const struct cpu_sample *sample;
         (sample = cpu_samples_peek()) && sample->time_us <= began_us; cpu_samples_pop()) {
        if (!covered.cpu_hz)
            continue;
        uint32_t stack =
            writer_stack_of_frames(sample->frames, sample->depth, sample->cut, &sample->labels);
        writer_add_trace(&sample->labels.ids);
        writer_add_cpu(sample->thread_id, sample->time_us, stack, sample->cpu_us);
    }
    retire_ended_threads(began_us);
    keep_up_threads(began_us);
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
            retire(thread, now_us, watch->cpu_ns);
        }
        return;
    }
    bool unchanged = watch->blocked && cpu_ns == watch->cpu_ns;
    watch->idle_ticks = unchanged ? watch->idle_ticks + 1 : 0;
    if (unchanged) {
        watch->still_until_us = now_us;
        if (now_us - watch->accounted_us >= UNCHANGED_EVERY_US)
            write_wall(thread, now_us, &(struct sighting){WIRE_THREAD_UNCHANGED, .cpu_ns = cpu_ns});
    } else {
        struct sighting sighting = wait_look(thread, cpu_ns);
        /* The holder may have started since the last look, and readers must know it first. */
        if (sighting.cause && sighting.cause->holder_tid)
            announce_new_threads();
        write_wall(thread, now_us, &sighting);
    }
}

static bool visit(struct thread *thread)
{
    if (!is_watched(thread))
        return false;
    look_at(thread);
    return thread->watch.idle_ticks < LONG_IDLE_LOOKS;
}

uint64_t thread_records_look(void)
{
    uint64_t before_ns = thread_count > FEW_THREADS ? clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    rota_run(thread_count, record_count, visit);
    return before_ns ? (clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) / NS_PER_US : 0;
}

void thread_records_settle(void)
{
    thread_records_collect();
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (!is_announced(thread))
            continue;
        uint64_t cpu_ns = clock_cpu_ns(clock_of_thread(thread->tid));
        refresh_name(thread, clock_now_us());
        close_account(thread, clock_now_us(), GREATER(cpu_ns, thread->watch.cpu_ns));
    }
}

void thread_records_open_files(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (atomic_load(&thread->state) == THREAD_RUNNING)
            open_files(thread);
    }
}

void thread_records_forget_files(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        thread->watch = (struct thread_watch){0};
}
