/*
 * glibc's record of a thread, which lies at the thread pointer, on top of the thread's stack.
 * glibc keeps both for the next thread, with all that the last one left there.
 */
#ifndef PROF_SCAN_THREAD_BLOCKS_H
#define PROF_SCAN_THREAD_BLOCKS_H

#include <stdint.h>

enum { THREAD_BLOCK_BYTES = 2304 };

enum thread_block_use {
    THREAD_BLOCK_ABSENT,
    THREAD_BLOCK_IN_USE,
    THREAD_BLOCK_AWAITS_JOIN, /* It still holds the thread's result. */
    THREAD_BLOCK_SPARE
};

enum thread_block_use thread_block_use(uintptr_t pointer);

/* The thread pointer of a stack that ends there, or 0 if it is no stack. */
uintptr_t thread_block_below(uintptr_t mapping_end);

#endif
