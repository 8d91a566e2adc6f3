/* The helper thread's work, and what the target's threads can ask of it.
 * They may ask at any time, even in a signal handler. With no helper, a request does nothing. */
#ifndef PROF_STREAM_HELPER_H
#define PROF_STREAM_HELPER_H

#include "base/sys.h"
#include "scan/scan.h"
#include "wire/wire.h"

/* If no thread can be made, sampling stops and the target runs on. */
void helper_start(void);

/* Ends the stream, before an exit or an exec. A stalled output holds this up for 1 s at most.
 * `exit` is NULL for an exec, and otherwise lets a scan come first. */
void helper_finish(enum wire_end_reason reason, int status, const struct scan_exit *exit);

/* Both have the helper see that the gate has changed. The second waits until it has, as briefly as
 * helper_finish() does. */
void helper_wake(void);
void helper_catch_up(bool flushes);

/* After an exec that failed. */
void helper_resume(void);

/* Makes the helper exit, and returns whether there was one. With for_good it ends the stream and
 * stops the samplers; without, helper_start() carries on. */
bool helper_stop(bool for_good);

/* Has the helper make a call that changed the caller's privileges, and waits until it has.
 * If the call fails there, the helper stops for good. */
void helper_follow(long system_call, const long arguments[SYS_ARGUMENTS]);

/* Has the helper do some work, and waits until it has. */
void helper_run(void (*work)(void *), void *context);

void helper_after_fork(void);

#endif
