/* Grace periods for the heap's stack ids, as in read-copy-update.
 * A thread is *pinned* while it holds an id that no table holds. The helper begins a grace period,
 * and once that has passed, every thread that was pinned at its beginning has let go. */
#ifndef PROF_SAMPLE_PIN_H
#define PROF_SAMPLE_PIN_H

#include "sample/thread.h"

struct pin {
    struct thread *thread;
    uint32_t outer_period; /* Pins nest, as when a signal handler frees a block. */
};

extern PROF_HIDDEN _Atomic uint32_t pin_period;
extern PROF_HIDDEN _Atomic int pin_unknown_threads;

/* Before taking a record out of the live table, whose own atomic step then publishes the pin.
 * thread may be NULL. */
PROF_INLINE struct pin pin_for_removal(struct thread *thread)
{
    if (unlikely(!thread)) {
        atomic_fetch_add(&pin_unknown_threads, 1);
        return (struct pin){0};
    }
    uint32_t outer = atomic_load_explicit(&thread->pinned_in, memory_order_relaxed);
    atomic_store_explicit(&thread->pinned_in, outer ? outer : pin_period, memory_order_relaxed);
    return (struct pin){thread, outer};
}

/* Before looking a stack up. */
PROF_INLINE struct pin pin_for_lookup(struct thread *thread)
{
    uint32_t outer = atomic_load_explicit(&thread->pinned_in, memory_order_relaxed);
    atomic_store(&thread->pinned_in, outer ? outer : pin_period);
    return (struct pin){thread, outer};
}

PROF_INLINE void pin_release(struct pin pin)
{
    if (likely(pin.thread))
        atomic_store_explicit(&pin.thread->pinned_in, pin.outer_period, memory_order_release);
    else
        atomic_fetch_sub(&pin_unknown_threads, 1);
}

/* For the helper. */
void pins_begin_grace(void);
bool pins_grace_has_passed(void);

/* The threads that held pins are not in the child. */
void pins_after_fork(void);

#endif
