/* How often allocations are sampled, for the whole process. Any thread calls these.
 * A rate is a level: 0 samples every block, and each level above doubles the mean gap. In auto
 * mode the level starts at 0, rises to stay within a budget of samples, and falls after a burst. */
#ifndef PROF_SAMPLE_HEAP_RATE_H
#define PROF_SAMPLE_HEAP_RATE_H

#include <stdbool.h>
#include <stdint.h>

#include "wire/wire.h"

void heap_rate_init(enum wire_heap_mode mode, uint64_t fixed_mean_bytes);

/* For one of many brief processes. Each would spend a large part of its life learning to unwind
 * stacks that it meets once. So at first a sample is charged for what it had to learn: a loop is
 * sampled as finely as in any process, and code that runs once less so. */
void heap_rate_start_sparingly(void);

uint64_t heap_rate_mean_bytes(unsigned level);

/* The highest level that has a mean of its own. */
unsigned heap_rate_top_level(void);

/* The level for a thread's next gap. A thread calls it after each sample and now and then between,
 * and lends a word in which the CPU time that it has already been credited for is kept. */
unsigned heap_rate_next_level(bool sampled, uint64_t now_us, uint64_t *credited_cpu_ns);

/* While a leak is being hunted, the budgets of samples and of live blocks are this many times
 * the usual. */
void heap_rate_set_fine(bool fine);
unsigned heap_rate_budget_factor(void);

/* Whether the level has been 0 from the start. */
bool heap_rate_never_rose(void);

#endif
