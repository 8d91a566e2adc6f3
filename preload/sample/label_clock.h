/* How long one thread has spent under each combination of labels, and how often it began a span.
 * The thread keeps a stopwatch for each combination, and the helper reads them. Neither waits.
 *
 * While nobody reads, the thread keeps nothing. Its first change of labels afterwards starts the
 * clock, back-dated to when reading began. Until then its labels have been the same all along. */
#ifndef PROF_SAMPLE_LABEL_CLOCK_H
#define PROF_SAMPLE_LABEL_CLOCK_H

#include "base/quick_clock.h"
#include "base/stopwatch.h"
#include "sample/labels.h"

/* Each is larger than the one before, but for the last two, which take turns. */
enum { LABEL_CLOCK_TABLES = 5 };

struct label_time {
    uint64_t hash;   /* Of its labels. It alone identifies them. */
    bool lacks_tags; /* It stands for its spans with any tags that have no time of their own. */
    struct stopwatch elapsed;
    _Atomic uint64_t entered_ns; /* These two are of the latest stay. */
    _Atomic uint64_t left_ns;
    _Atomic uint32_t span_begins;
    uint32_t reported_begins; /* These two are the helper's. */
    int64_t reported_ns;
};

/* The thread makes a free table active and then full. The helper reads it, and frees it. */
enum label_table_state { LABEL_TABLE_FREE, LABEL_TABLE_ACTIVE, LABEL_TABLE_FULL };

struct label_table {
    _Atomic int state;
    _Atomic uint32_t count;
    unsigned capacity_bits;
    uint16_t *slots; /* By hash: a time's index plus 1. */
    struct label_time *times;
    struct labels *labels; /* Beside `times`. */
};

/* Starts as all zeroes. */
struct label_clock {
    _Atomic uint64_t epoch_ns; /* The rest counts only while this is label_clock_epoch_ns. */
    uint64_t backdated_ns;     /* When the first table's first time starts, or UINT64_MAX. */
    uint64_t resumed_ns;
    struct quick_clock time;
    uint32_t trace_serial; /* 0 unless the thread is in a trace that has times of its own. */
    volatile bool is_changing;
    bool is_paused;
    struct label_time *current; /* NULL with no labels. */
    struct label_table *active;
    struct label_table tables[LABEL_CLOCK_TABLES];
};

/* When reading began; 0 while nobody reads. */
extern PROF_HIDDEN _Atomic uint64_t label_clock_epoch_ns;

void label_clock_set_read(bool is_read);

/* For a record that a new thread takes. Its memory is used again. */
void label_clock_reset(struct label_clock *clock);

enum label_change { LABEL_CHANGE_OTHER, LABEL_CHANGE_SPAN_BEGIN, LABEL_CHANGE_TRACE };

/* The rare cases of label_clock_before_change(). */
bool label_clock_start(struct label_clock *clock, const struct labels *labels, uint64_t epoch_ns);

/* The thread calls this before it changes its labels and, if it gave true, the next one after. */
PROF_INLINE bool label_clock_before_change(struct label_clock *clock, const struct labels *labels)
{
    uint64_t epoch_ns = atomic_load_explicit(&label_clock_epoch_ns, memory_order_relaxed);
    if (!epoch_ns)
        return false;
    if (unlikely(clock->is_changing ||
                 epoch_ns != atomic_load_explicit(&clock->epoch_ns, memory_order_relaxed)))
        return label_clock_start(clock, labels, epoch_ns);
    clock->is_changing = true;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

void label_clock_after_change(struct label_clock *clock, const struct labels *labels,
                              enum label_change change);

/* For the thread: the time in between belongs to no label. */
void label_clock_pause(struct label_clock *clock, const struct labels *labels);
void label_clock_resume(struct label_clock *clock, const struct labels *labels);

#endif
