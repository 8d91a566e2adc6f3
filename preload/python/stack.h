/* One thread's Python frames, and their places among its native ones.
 * Each entry into the interpreter leaves a record on the C stack, its *anchor*. The native frame
 * that holds an anchor is the one that runs that entry's Python frames, so no symbol is needed. */
#ifndef PROF_PYTHON_STACK_H
#define PROF_PYTHON_STACK_H

#include <stdatomic.h>

#include "python/layout.h"
#include "unwind/frame.h"
#include "unwind/walk.h"

/* A Python frame's address is a function's id, above an instruction. */
enum { PYTHON_INSTRUCTION_BITS = 24 };

static inline uint32_t python_frame_function(uint64_t frame)
{
    return (uint32_t)(frame_address(frame) >> PYTHON_INSTRUCTION_BITS);
}

/* What is remembered of a thread, by itself and by the helper. It starts as all zeroes. */
struct python_thread {
    _Atomic uintptr_t state;
    _Atomic uint64_t next_search_us;
};

struct python_stack;

/* Reads the frames into *own, which it makes if that is NULL, and gives it; or NULL if there are
 * none. `pointer` is the thread's. The thread itself passes the live part of its stack, and the
 * helper an empty range. In a hook the interpreter is not half way through freeing anything. */
struct python_stack *python_stack_read(struct python_stack **own, struct python_thread *thread,
                                       uintptr_t pointer, struct address_range own_stack,
                                       bool is_in_hook);

/* Bounds the work of one read by the time between CPU samples, which is 0 if there are none. */
void python_stack_set_period(uint64_t period_us);

/* Puts the frames in the trace, in place of the interpreter's. */
void python_stack_weave(struct python_stack *stack, struct trace *trace);

/* Where to keep the id of what these frames and that native stack make together. It holds 0 unless
 * the same pair was seen lately, in the same generation of ids. */
uint32_t *python_stack_memo(struct python_stack *stack, uint32_t native_stack, uint32_t generation);

#endif
