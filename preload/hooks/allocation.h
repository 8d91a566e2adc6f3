/* The slow paths that every allocation hook shares.
 * All of an allocator's functions take integers and pointers, so one signature serves them. */
#ifndef PROF_HOOKS_ALLOCATION_H
#define PROF_HOOKS_ALLOCATION_H

#include "base/quota.h"
#include "base/target.h"
#include "hooks/threads.h"
#include "sample/heap.h"
#include "stream/helper.h"

typedef void *allocator_function(size_t, size_t, size_t);

/* The address of a pointer to any of them. It is read late, as it may not be filled in yet. */
#define ALLOCATOR(pointer) ((allocator_function *const *)(const void *)&(pointer))

/* Hooks should end with these, so that the frame above is the target's. */
void *allocate_and_record(size_t a, size_t b, size_t c, allocator_function *const *real,
                          size_t size_bytes);
/* For a function that fills in its block, as calloc and strdup do. */
void *fill_and_record(size_t a, size_t b, size_t c, allocator_function *const *real,
                      size_t size_bytes);
void *reallocate_and_record(void *block, size_t b, size_t c, allocator_function *const *real,
                            size_t size_bytes);
void forget_and_free(void *block, size_t b, size_t c, allocator_function *const *real);

/* For a function that gives its block through a pointer, and returns 0 or an error. */
int allocate_into_and_record(void **block, size_t alignment, size_t size_bytes,
                             allocator_function *const *real);

/* A product that overflows becomes a size that no allocator grants. */
PROF_INLINE size_t allocation_product(size_t count, size_t size_bytes)
{
    size_t total_bytes;
    return __builtin_mul_overflow(count, size_bytes, &total_bytes) ? SIZE_MAX : total_bytes;
}

/* How many allocations came before start-up was over, the shim's own among them. */
uint64_t allocation_early_calls(void);

/* Start-up is over, whether or not the heap is sampled. */
void allocation_set_started(void);

/* A program may catch a stack overflow and go on. So one must come before the shim is entered, and
 * not while it is half way through its work or has signals blocked. */
PROF_INLINE void allocation_probe_stack(void)
{
    enum { HOOK_STACK_BYTES = 1024 };
    __asm__ volatile("testb $0, %c0(%%rsp)" : : "i"(-HOOK_STACK_BYTES) : "cc", "memory");
}

/* The calling thread's record, with inside_shim set; or NULL if nothing can be recorded now. */
PROF_INLINE struct thread *allocation_enter(void)
{
    if (unlikely(inside_shim || !target_is_known()))
        return NULL;
    allocation_probe_stack();
    inside_shim = true;
    struct thread *thread = likely(current_thread) ? current_thread : threads_adopt();
    inside_shim = thread != NULL;
    atomic_signal_fence(memory_order_seq_cst);
    return thread;
}

/* After a stack may have been stored. In standby the helper sleeps until it is woken. */
PROF_INLINE void allocation_pass_on_alarm(void)
{
    if (quota_take_alarm())
        helper_wake();
}

PROF_INLINE void allocation_leave(const struct thread *thread)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (thread)
        inside_shim = false;
}

#endif
