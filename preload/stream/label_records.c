#include "stream/label_records.h"

#include "base/clock.h"
#include "stream/definitions.h"
#include "stream/writer.h"

/* A report puts off the thread's next one, which bounds the stream and the helper's work. */
enum { PAUSE_US = 5 * US_PER_MS, PAUSE_US_PER_READ = 10, PAUSE_US_PER_RECORD = 200 };

struct label_report {
    const struct thread *thread;
    uint64_t from_us;
    uint64_t to_us;
    uint64_t left_us; /* Of the wall records' time, what no label has been given yet. */
    uint64_t pause_us;
    bool skips_time;
};

struct stay {
    uint64_t start_us;
    uint64_t end_us;
    uint64_t elapsed_us;
    uint32_t span_begins;
    bool lacks_tags;
};

static void write_stay(struct label_report *report, const struct labels *labels, struct stay stay)
{
    uint32_t stack = labels ? definitions_stack_of_frames(NULL, 0, true, labels) : WIRE_STACK_NONE;
    struct chunk *out = writer_begin_record(WIRE_LABEL_TIME);
    chunk_add_number(out, report->thread->watch.thread_id);
    chunk_add_number(out, stack);
    chunk_add_time(out, stay.end_us);
    chunk_add_number(out, stay.end_us - stay.start_us);
    chunk_add_number(out, stay.elapsed_us);
    chunk_add_number(out, stay.span_begins);
    chunk_add_number(out, stay.lacks_tags);
    if (labels && *labels->ids.trace) {
        chunk_add_text(out, labels->ids.trace);
        chunk_add_text(out, labels->ids.span);
    }
    writer_end_record();
    report->left_us -= stay.elapsed_us;
    report->pause_us += PAUSE_US_PER_RECORD;
}

/* A single stay is placed exactly. Several began somewhere since the last report. */
static void place(const struct label_report *report, const struct label_time *time, bool is_running,
                  struct stay *stay)
{
    uint64_t left_us = is_running ? report->to_us : atomic_load(&time->left_ns) / NS_PER_US;
    uint64_t entered_us = atomic_load(&time->entered_ns) / NS_PER_US;
    stay->end_us = LESSER(GREATER(left_us, report->from_us + stay->elapsed_us), report->to_us);
    bool is_single = stay->span_begins <= 1 && entered_us + stay->elapsed_us <= stay->end_us + 1;
    stay->start_us = is_single ? stay->end_us - stay->elapsed_us : report->from_us;
}

/* The thread may have run on since to_us. What does not fit is left for the next report. */
static void report_time(struct label_report *report, struct label_time *time,
                        const struct labels *labels)
{
    struct stopwatch_reading reading = stopwatch_read(&time->elapsed, report->to_us * NS_PER_US);
    int64_t gain_ns = GREATER(reading.total_ns - time->reported_ns, 0);
    if (report->skips_time) {
        time->reported_ns += gain_ns;
        return;
    }
    struct stay stay = {
        .elapsed_us = LESSER((uint64_t)(gain_ns + NS_PER_US / 2) / NS_PER_US, report->left_us),
        .span_begins = atomic_load(&time->span_begins) - time->reported_begins,
        .lacks_tags = time->lacks_tags};
    report->pause_us += PAUSE_US_PER_READ;
    if (!stay.elapsed_us && !stay.span_begins)
        return;
    time->reported_ns += (int64_t)stay.elapsed_us * NS_PER_US;
    time->reported_begins += stay.span_begins;
    place(report, time, reading.is_running, &stay);
    write_stay(report, labels, stay);
}

static void report_tables(struct label_report *report, struct label_clock *clock,
                          enum label_table_state state)
{
    for (struct label_table *table = clock->tables; table < clock->tables + LABEL_CLOCK_TABLES;
         table++) {
        if (atomic_load(&table->state) != (int)state)
            continue;
        uint32_t count = atomic_load(&table->count);
        for (uint32_t i = 0; i < count; i++)
            report_time(report, &table->times[i], &table->labels[i]);
        if (state == LABEL_TABLE_FULL && !report->skips_time)
            atomic_store(&table->state, LABEL_TABLE_FREE);
    }
}

static bool is_started(const struct label_clock *clock)
{
    uint64_t epoch_ns = atomic_load(&clock->epoch_ns);
    return epoch_ns && epoch_ns == atomic_load(&label_clock_epoch_ns);
}

static void report_clock(struct label_report *report, struct thread *thread)
{
    struct label_clock *clock = &thread->label_clock;
    /* The first time is back-dated, over what was reported before the clock started. */
    uint64_t from_ns = report->from_us * NS_PER_US;
    if (from_ns > clock->backdated_ns)
        clock->tables[0].times[0].reported_ns = (int64_t)(from_ns - clock->backdated_ns);
    clock->backdated_ns = UINT64_MAX;
    report_tables(report, clock, LABEL_TABLE_FULL);
    report_tables(report, clock, LABEL_TABLE_ACTIVE);
}

void label_records_open(struct thread *thread, uint64_t since_us)
{
    thread->watch.labels_reported_us = since_us;
    thread->watch.labels_owed_us = 0;
    struct label_report report = {thread, .to_us = since_us, .skips_time = true};
    if (thread->start_us < since_us && is_started(&thread->label_clock))
        report_clock(&report, thread);
}

void label_records_write(struct thread *thread, uint64_t now_us, uint64_t elapsed_us, bool is_last)
{
    struct thread_watch *watch = &thread->watch;
    watch->labels_owed_us += elapsed_us;
    if (now_us < watch->next_labels_us && !is_last)
        return;
    struct label_report report = {thread, watch->labels_reported_us, now_us, watch->labels_owed_us,
                                  .pause_us = PAUSE_US};
    /* A thread starts its clock before it changes its labels, so an unstarted one's are sound. */
    struct labels labels = thread->labels;
    atomic_thread_fence(memory_order_acquire);
    bool has_clock = is_started(&thread->label_clock);
    if (has_clock)
        report_clock(&report, thread);
    if (has_clock || labels_are_set(&labels) || *labels.ids.trace) {
        write_stay(&report, has_clock ? NULL : &labels,
                   (struct stay){report.from_us, now_us, .elapsed_us = report.left_us});
        watch->next_labels_us = now_us + report.pause_us;
    }
    watch->labels_reported_us = now_us;
    watch->labels_owed_us = 0;
}
