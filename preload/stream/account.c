#include "stream/account.h"

#include <string.h>

#include "base/clock.h"
#include "sample/cpu.h"
#include "sample/cpu_event.h"
#include "sample/thread_files.h"
#include "stream/definitions.h"
#include "stream/label_records.h"
#include "stream/writer.h"
#include "unwind/module.h"

/* Threads are mostly named just after they start, so names are read ever less often. */
enum { NAME_MIN_US = 10 * US_PER_MS, NAME_MAX_US = 10 * US_PER_SECOND };

struct thread_coverage account_coverage;

/* Threads that start in the same function are peers, whose samples can stand in for its own. */
static struct wire_place entry_of(const struct thread *thread)
{
    uintptr_t routine = (uintptr_t)thread->routine;
    return definitions_place(routine ? module_frame_of_global(routine) : 0);
}

static void write_thread(const struct thread *thread)
{
    struct wire_place entry = entry_of(thread);
    struct chunk *out = writer_begin_record(WIRE_THREAD);
    chunk_add_number(out, thread->watch.thread_id);
    chunk_add_number(out, (uint64_t)thread->tid);
    chunk_add_time(out, GREATER(thread->start_us, account_coverage.since_us));
    chunk_add_text(out, thread->watch.name);
    chunk_add_number(out, entry.module_id);
    chunk_add_number(out, entry.address);
    writer_end_record();
}

void account_set_name(struct thread *thread, const char *name)
{
    if (strcmp(name, thread->watch.name) == 0)
        return;
    memcpy(thread->watch.name, name, TASK_NAME_BYTES);
    write_thread(thread);
}

void account_refresh_name(struct thread *thread, uint64_t now_us)
{
    char name[TASK_NAME_BYTES] = {0};
    uint64_t age_us = now_us - LESSER(now_us, thread->start_us);
    thread->watch.next_name_us = now_us + LESSER(age_us + NAME_MIN_US, NAME_MAX_US);
    if (thread_files_read_name(thread, name))
        account_set_name(thread, name);
}

static void close_files(struct thread *thread)
{
    cpu_event_close(thread);
    if (thread->watch.thread_id)
        thread_files_close(thread);
    thread->watch = (struct thread_watch){0};
}

void account_open_files(struct thread *thread)
{
    if (thread->watch.thread_id == thread->id)
        return;
    close_files(thread);
    thread->watch.thread_id = thread->id;
    thread_files_open(thread);
}

static uint64_t own_waits_ns_of(const struct thread *thread, uint64_t now_us)
{
    return (uint64_t)GREATER(stopwatch_read(&thread->own_waits, now_us * NS_PER_US).total_ns, 0);
}

/* The kernel's count is first read some time after the thread was met. It is taken to have queued
 * for as much of that time as the count allows. */
static uint64_t early_queued_ns(const struct thread *thread)
{
    uint64_t now_us = clock_now_us();
    uint64_t age_ns = (now_us - thread->start_us) * NS_PER_US;
    uint64_t spent_ns = clock_cpu_ns(clock_of_thread(thread->tid)) - thread->start_cpu_ns +
                        own_waits_ns_of(thread, now_us);
    return LESSER(thread->watch.queued_ns, age_ns - LESSER(age_ns, spent_ns));
}

void account_open(struct thread *thread, bool ended)
{
    struct thread_watch *watch = &thread->watch;
    bool from_its_start = thread->start_us >= account_coverage.since_us;
    account_open_files(thread);
    watch->announced = true;
    watch->blocked = false;
    watch->idle_ticks = 0;
    watch->accounted_us = from_its_start ? thread->start_us : account_coverage.since_us;
    watch->still_until_us = watch->accounted_us;
    watch->next_name_us = clock_now_us() + NAME_MIN_US;
    watch->cpu_ns =
        from_its_start ? thread->start_cpu_ns : clock_cpu_ns(clock_of_thread(thread->tid));
    watch->own_waits_ns = from_its_start ? 0 : own_waits_ns_of(thread, watch->accounted_us);
    label_records_open(thread, watch->accounted_us);
    watch->queued_ns = 0;
    if (!from_its_start || !thread->seen_from_birth)
        thread_files_read_queued_ns(thread, &watch->queued_ns);
    if (from_its_start && watch->queued_ns)
        watch->queued_ns -= early_queued_ns(thread);
    if (ended)
        memcpy(watch->name, thread->end_name, TASK_NAME_BYTES);
    else
        thread_files_read_name(thread, watch->name);
    write_thread(thread);
}

static uint64_t advance_us(uint64_t *total_ns, uint64_t now_ns)
{
    uint64_t before_ns = *total_ns;
    *total_ns = GREATER(before_ns, now_ns);
    return *total_ns / NS_PER_US - before_ns / NS_PER_US;
}

/* The kernel's count goes with the thread, which cannot read it without taking one of the target's
 * descriptors. But one that never slept was queued whenever it did not run. */
static uint64_t queued_ns_of(const struct thread *thread, uint64_t cpu_ns)
{
    uint64_t queued_ns = thread->watch.queued_ns;
    if (atomic_load(&thread->state) == THREAD_ENDED && thread->never_slept &&
        thread->start_us >= account_coverage.since_us) {
        uint64_t life_ns = (thread->end_us - thread->start_us) * NS_PER_US;
        return life_ns - LESSER(life_ns, thread->end_cpu_ns);
    }
    if (cpu_ns != thread->watch.cpu_ns)
        thread_files_read_queued_ns(thread, &queued_ns);
    return queued_ns;
}

struct wall_times {
    uint64_t elapsed_us;
    uint64_t still_us;
    uint64_t cpu_us;
    uint64_t queued_us;
};

/* The shim's own waits are left out, and with them any queuing that has no room in what remains. */
static struct wall_times take_times(struct thread *thread, uint64_t now_us, uint64_t cpu_ns)
{
    struct thread_watch *watch = &thread->watch;
    uint64_t queued_ns = queued_ns_of(thread, cpu_ns);
    struct wall_times times = {
        now_us - watch->accounted_us, watch->still_until_us - watch->accounted_us,
        advance_us(&watch->cpu_ns, cpu_ns), advance_us(&watch->queued_ns, queued_ns)};
    uint64_t own_us = advance_us(&watch->own_waits_ns, own_waits_ns_of(thread, now_us));
    if (own_us) {
        uint64_t off_core_us = times.elapsed_us - LESSER(times.elapsed_us, times.cpu_us);
        own_us = LESSER(own_us, off_core_us);
        times.elapsed_us -= own_us;
        times.still_us = LESSER(times.still_us, off_core_us - own_us);
        times.queued_us = LESSER(times.queued_us, off_core_us - own_us);
    }
    return times;
}

void account_write_wall(struct thread *thread, uint64_t now_us, const struct sighting *sighting)
{
    struct thread_watch *watch = &thread->watch;
    now_us = GREATER(now_us, watch->still_until_us);
    struct wall_times times = take_times(thread, now_us, sighting->cpu_ns);
    label_records_write(thread, now_us, times.elapsed_us, sighting->is_last);

    bool blocked = sighting->state == WIRE_THREAD_BLOCKED;
    const struct trace *trace = sighting->trace;
    uint32_t stack = blocked ? definitions_stack_of_frames(trace->frames, trace->depth, trace->cut,
                                                           sighting->labels)
                             : 0;
    struct wire_place lock = definitions_place(blocked ? sighting->cause->lock : 0);
    if (blocked)
        writer_add_trace(&sighting->labels->ids);
    struct chunk *out = writer_begin_record(WIRE_WALL);
    chunk_add_number(out, watch->thread_id);
    chunk_add_time(out, now_us);
    chunk_add_number(out, times.elapsed_us);
    chunk_add_number(out, times.still_us);
    chunk_add_number(out, times.cpu_us);
    chunk_add_number(out, times.queued_us);
    chunk_add_number(out, sighting->state);
    if (blocked) {
        chunk_add_number(out, stack);
        chunk_add_number(out, (uint64_t)(sighting->cause->system_call + 1));
        chunk_add_number(out, sighting->cause->object_kind);
        chunk_add_text(out, sighting->cause->object);
        chunk_add_number(out, lock.module_id);
        chunk_add_number(out, lock.address);
        chunk_add_number(out, (uint64_t)sighting->cause->holder_tid);
        if (sighting->gap_us)
            chunk_add_number(out, sighting->gap_us);
    }
    writer_end_record();
    watch->accounted_us = now_us;
    watch->still_until_us = now_us;
    watch->blocked = (blocked && !sighting->has_moved) || sighting->state == WIRE_THREAD_UNCHANGED;
}

static void write_cpu_rest(const struct thread *thread, uint64_t now_us, uint64_t rest_us)
{
    struct wire_place entry = entry_of(thread);
    struct chunk *out = writer_begin_record(WIRE_CPU_REST);
    chunk_add_number(out, thread->watch.thread_id);
    chunk_add_time(out, now_us);
    chunk_add_number(out, rest_us);
    chunk_add_number(out, entry.module_id);
    chunk_add_number(out, entry.address);
    writer_end_record();
}

void account_close(struct thread *thread, uint64_t now_us, uint64_t cpu_ns)
{
    cpu_event_close(thread);
    uint64_t rest_us = cpu_claim_us(thread, cpu_ns);
    if (account_coverage.cpu_hz && rest_us)
        write_cpu_rest(thread, now_us, rest_us);
    if (thread->watch.blocked && cpu_ns == thread->watch.cpu_ns)
        thread->watch.still_until_us = GREATER(now_us, thread->watch.still_until_us);
    if (account_coverage.wall_hz)
        account_write_wall(
            thread, now_us,
            &(struct sighting){WIRE_THREAD_RUNNING, .cpu_ns = cpu_ns, .is_last = true});
    thread->watch.announced = false;
}

void account_retire(struct thread *thread, uint64_t end_us, uint64_t cpu_ns)
{
    account_close(thread, end_us, cpu_ns);
    struct chunk *out = writer_begin_record(WIRE_THREAD_END);
    chunk_add_number(out, thread->watch.thread_id);
    chunk_add_time(out, end_us);
    writer_end_record();
    close_files(thread);
    thread_retire(thread);
}
