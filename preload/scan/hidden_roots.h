/*
 * Pointers that are kept outside the target's memory: by the kernel, or by the shim on its behalf.
 * For the helper thread only.
 */
#ifndef PROF_SCAN_HIDDEN_ROOTS_H
#define PROF_SCAN_HIDDEN_ROOTS_H

#include <stdbool.h>
#include <stdint.h>

typedef void root_visitor(uint64_t word, void *context);

/* Threads' arguments and signal stacks, the arguments of blocked calls, and the data of timers and
 * epoll sets. `with_queues` adds what waits in pipes and socket pairs. `exiting_tid` may be 0. */
void hidden_roots_walk(int exiting_tid, bool with_queues, root_visitor *visit, void *context);

#endif
