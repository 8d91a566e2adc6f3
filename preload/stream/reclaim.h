/* Frees the stacks, Python functions, modules and labels that nothing refers to any more, so that
 * the tables of an old process have as much room as those of a new one. For the helper thread only.
 */
#ifndef PROF_STREAM_RECLAIM_H
#define PROF_STREAM_RECLAIM_H

#include <stdbool.h>
#include <stdint.h>

/* Does as much as it can without waiting for a thread, and gives the time to call it again. */
uint64_t reclaim_step(bool has_readers);

/* For a new stream. A forked child starts over, wherever its parent had got to. */
void reclaim_reset(void);

#endif
