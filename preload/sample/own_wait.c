#include "sample/own_wait.h"

#include "base/clock.h"
#include "sample/thread.h"

void own_wait_begin(void)
{
    struct thread *thread = current_thread;
    if (!thread || thread->own_wait_depth++)
        return;
    label_clock_pause(&thread->label_clock, &thread->labels);
    stopwatch_start(&thread->own_waits, clock_now_ns());
}

void own_wait_end(void)
{
    struct thread *thread = current_thread;
    /* A forked child's record starts afresh, even inside a wait. */
    if (!thread || !thread->own_wait_depth)
        return;
    if (thread->own_wait_depth == 1) {
        stopwatch_stop(&thread->own_waits, clock_now_ns());
        label_clock_resume(&thread->label_clock, &thread->labels);
    }
    thread->own_wait_depth--;
}
