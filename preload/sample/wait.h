/* Looks at a thread from outside, through /proc, to see whether it waits, where and on what.
 * No signal is sent, so no sleep is cut short. For the helper thread only. */
#ifndef PROF_SAMPLE_WAIT_H
#define PROF_SAMPLE_WAIT_H

#include "sample/thread.h"
#include "sample/wait_cause.h"

struct sighting {
    enum wire_thread_state state;
    uint64_t cpu_ns; /* The thread's clock when it was seen. */
    bool has_moved;  /* It ran during the look, so it may be elsewhere by now. */
    bool is_last;    /* It closes the account. */
    uint64_t gap_us; /* For a thread's first look: the time since the helper's last. */
    /* The rest is for WIRE_THREAD_BLOCKED, and is borrowed until the next look. */
    const struct trace *trace;
    const struct wait_cause *cause;
    const struct labels *labels;
};

/* cpu_ns is a reading of the thread's clock, just taken. */
struct sighting wait_look(struct thread *thread, uint64_t cpu_ns);

#endif
