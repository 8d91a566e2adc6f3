/*
 * Samples between the kernel's ticks, with a perf event on a thread's time in user mode.
 * A CPU timer fires only on a tick. That caps the rate, and work that is locked to the clock can
 * fall in step with it. The event costs more, so a thread has one only while the rate is above the
 * tick's, while the ticks miss much of its time, or while it is busy, rarely sleeps and has been
 * seen to read the clock.
 */
#ifndef PROF_SAMPLE_CPU_EVENT_H
#define PROF_SAMPLE_CPU_EVENT_H

#include "sample/thread.h"

/* For the helper, often: gives the thread an event or takes it away. */
void cpu_event_review(struct thread *thread, uint32_t rate_hz, uint64_t now_us);

/* For the helper. The timer takes over again. */
void cpu_event_close(struct thread *thread);

/* For the helper, at its start. A seccomp filter may kill a process that asks for an event. */
void cpu_event_allow(bool is_unfiltered);

/* Only the helper can stop an event, so when the sampler leaves a signal, it must close them. */
bool cpu_events_are_open(void);
void cpu_events_close_all(void);

#endif
