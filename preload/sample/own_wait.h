/* The time for which the shim holds up one of the target's threads, such as for a flush.
 * It is no part of that thread's wall time, or of its spans. */
#ifndef PROF_SAMPLE_OWN_WAIT_H
#define PROF_SAMPLE_OWN_WAIT_H

/* For the thread that waits. They nest, and do nothing on the helper. */
void own_wait_begin(void);
void own_wait_end(void);

#endif
