/* A timer for each thread, on the clock that counts the kernel's ticks that find it running.
 * Such a timer fires only as the thread returns to user mode, so it interrupts no system call.
 * On that clock each tick is as likely as any other to become a sample, however brief the thread,
 * and the expiries that a long system call holds back are exactly those that fell inside it. */
#ifndef PROF_SAMPLE_CPU_TIMER_H
#define PROF_SAMPLE_CPU_TIMER_H

#include <signal.h>

#include "sample/thread.h"

void cpu_timers_init(void);

/* The time between the kernel's ticks. */
uint64_t cpu_timers_tick_us(void);

/* For every thread, now and later. 0 stops the timers. */
void cpu_timers_set_period(uint64_t period_us);
uint64_t cpu_timers_period_us(void);

/* A thread calls these about itself. */
void cpu_start_thread(struct thread *thread);
void cpu_stop_thread(struct thread *thread);

/* Gives every thread a new timer, on the sampler's present signal. */
void cpu_replace_timers(void);

bool cpu_timer_sent(const siginfo_t *info);

/* For the signal handler. A thread's timer is *dense*, and fires up to four times as often, until
 * it has had more samples than its CPU time is due. So it is at its start, and whenever the ticks
 * miss it, as they do on a busy machine. */
void cpu_timer_keep_pace(struct thread *thread, uint32_t periods, uint64_t cpu_ns);

/* For the helper. */
void cpu_timer_set_dense(struct thread *thread);

#endif
