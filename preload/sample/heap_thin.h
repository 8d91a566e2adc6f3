/* Keeps the live table within its bound, by sampling its blocks again at a lower rate.
 * A block that stays weighs more, so sums remain unbiased. Large blocks have a bound of their
 * own, so small ones never crowd them out. */
#ifndef PROF_SAMPLE_HEAP_THIN_H
#define PROF_SAMPLE_HEAP_THIN_H

#include "sample/thread.h"

/* Thins the table if it holds more than max_blocks small ones, unless another thread already is. */
void heap_thin(struct thread *thread, size_t max_blocks);

bool heap_thin_has_run(void);

void heap_thin_after_fork(void);

#endif
