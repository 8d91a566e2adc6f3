/*
 * Pointers that are kept outside the target's memory: by the kernel, or by the shim on its behalf.
 * For the helper thread only.
 */
#ifndef PROF_SCAN_HIDDEN_ROOTS_H
#define PROF_SCAN_HIDDEN_ROOTS_H

#include <stdint.h>

typedef void root_visitor(uint64_t word, void *context);

/* Threads' arguments, those of the calls that they are blocked in, and their epoll sets' data.
 * `skipped_tid` is a thread whose call is the shim's own. */
void hidden_roots_walk(int skipped_tid, root_visitor *visit, void *context);

#endif
