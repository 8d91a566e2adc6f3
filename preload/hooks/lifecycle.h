/* Fork, a thread's bare exit, and stopping for good. */
#ifndef PROF_HOOKS_LIFECYCLE_H
#define PROF_HOOKS_LIFECYCLE_H

#include <stdbool.h>

#include "wire/wire.h"

/* At start-up, after the first malloc: an allocator's fork handlers must be registered first. */
void lifecycle_init(void);

/* Whether the shim is at work in the calling process. Costs a system call while it is. */
bool lifecycle_is_active(void);

/* Before a sandbox: ends the stream with a note. From then on the shim starts nothing, here or in a
 * forked child. */
void lifecycle_step_aside(enum wire_note note);

/* The calling thread is about to exit by the bare system call. */
void lifecycle_exit_thread(int status);

#endif
