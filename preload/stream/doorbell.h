/* How the helper sleeps, and how the target's threads wake it. */
#ifndef PROF_STREAM_DOORBELL_H
#define PROF_STREAM_DOORBELL_H

#include <stdint.h>

/* Any thread may ring, even in a signal handler. */
void doorbell_ring(void);
void doorbell_after_fork(void);

/* The rest is for the helper thread. */

/* For a new one, which has no descriptors yet. */
void doorbell_open(void);

/* Read this before looking for work. A wait that is given it ends at once if the bell has rung
 * since. */
uint32_t doorbell_count(void);

/* Sees to the sockets meanwhile, and may return early. */
void doorbell_wait(uint32_t rung, uint64_t deadline_us);
/* Leaves the sockets alone. */
void doorbell_wait_only(uint32_t rung);

#endif
