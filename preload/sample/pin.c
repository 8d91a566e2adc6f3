#include "sample/pin.h"

/* Odd, so that it never wraps round to the 0 that means no pin. */
_Atomic uint32_t pin_period = 1;
_Atomic int pin_unknown_threads;

void pins_begin_grace(void)
{
    atomic_fetch_add(&pin_period, 2);
}

bool pins_grace_has_passed(void)
{
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        uint32_t period = atomic_load(&thread->pinned_in);
        if (period && period != atomic_load(&pin_period))
            return false;
    }
    return atomic_load(&pin_unknown_threads) <= 0;
}

void pins_after_fork(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (thread != current_thread)
            atomic_store(&thread->pinned_in, 0);
    }
    atomic_store(&pin_unknown_threads, 0);
}
