/* Which large blocks are recorded for certain, whatever the sampling rate. Any thread asks.
 * The answer depends only on what came before, and a block that is refused is sampled like a small
 * one, so sums stay unbiased. */
#ifndef PROF_SAMPLE_HEAP_LARGE_H
#define PROF_SAMPLE_HEAP_LARGE_H

#include "sample/call_site.h"
#include "sample/thread.h"

/* For a block of at least LIVE_LARGE_BYTES. False only at a site that allocates such blocks in a
 * quick loop, while no more of them are live than before. */
bool heap_large_is_certain(const struct thread *thread, const struct call_site *site,
                           uint64_t now_us);

#endif
