/* Samples for as long as somebody reads, at the rates that the readers ask for, and decides when
 * to look at threads, to flush and to write a checkpoint. For the helper thread, but for the first
 * function. */
#ifndef PROF_STREAM_SESSION_H
#define PROF_STREAM_SESSION_H

#include <stdbool.h>
#include <stdint.h>

#include "wire/wire.h"

/* At start-up and after a fork, before there is a helper: starts a new stream. If the settings
 * name a reader, sampling starts at once, so that it misses nothing. */
void session_prepare(void);

/* For a new helper thread, and for one that is about to exit. */
void session_open(void);
void session_close(void);

/* Does what is due. Returns when it should next be called, or SYS_FOREVER. */
uint64_t session_step(void);

bool session_is_sampling(void);

/* Writes any checkpoint that readers are owed, without waiting for its time. */
void session_catch_up(void);

/* While a scan runs, its own memory would be measured with the target's. */
void session_set_scanning(bool scanning);

/* Until session_finish(), no waiting is counted: the process lives on only for the shim. */
void session_end_wall(void);

/* Writes everything out and ends the stream. After a failed exec, the next step takes it up. */
void session_finish(enum wire_end_reason reason, int status);

/* Stops the samplers. Any thread may call it when there is no helper. */
void session_stop_sampling(void);

/* Writes out all that has been sampled so far. */
void session_flush(void);

#endif
