#include "hooks/lifecycle.h"

#include "base/drops.h"
#include "hooks/next.h"
#include "hooks/threads.h"
#include "sample/cpu.h"
#include "sample/heap.h"
#include "sample/heap_thin.h"
#include "stream/helper.h"
#include "stream/session.h"

/* pthread_atfork and at_quick_exit are these with the caller's library, and libc drops a library's
 * handlers when its destructors run. Other threads can still fork after that. */
int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void),
                      void *library);
int __cxa_at_quick_exit(void (*handler)(void), void *library);

static _Atomic bool active;
static int quick_exit_status;

bool lifecycle_is_active(void)
{
    return atomic_load(&active) && target_is_caller();
}

void lifecycle_step_aside(enum wire_note note)
{
    notes_add(note, NULL);
    atomic_store(&active, false);
    helper_stop(true);
    session_stop_sampling();
    heap_stop();
    threads_stand_down();
}

void lifecycle_exit(int status)
{
    if (!lifecycle_is_active())
        return;
    int saved_errno = errno;
    helper_finish(WIRE_END_EXIT, status);
    errno = saved_errno;
}

/* The last thread's status is the process's, so the helper must not be the last. */
void lifecycle_exit_thread(int status)
{
    if (!lifecycle_is_active())
        return;
    threads_end_current();
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        int state = atomic_load(&thread->state);
        if (state == THREAD_STARTING || state == THREAD_RUNNING)
            return;
    }
    helper_finish(WIRE_END_EXIT, status);
    helper_stop(false);
}

static void before_fork(void)
{
    if (atomic_load(&active))
        unwind_lock_before_fork();
}

static void start_child(void)
{
    int saved_errno = errno;
    unwind_lock_after_fork();
    if (!atomic_load(&active) || !target_begin())
        return;
    helper_after_fork();
    heap_thin_after_fork();
    cpu_after_fork();
    drops_reset();
    session_prepare();
    threads_restart();
    helper_start();
    errno = saved_errno;
}

static void on_normal_exit(int status, void *unused)
{
    (void)unused;
    lifecycle_exit(status);
}

static void on_quick_exit(void)
{
    lifecycle_exit(quick_exit_status);
}

/* Handlers run last registered first, and these are registered before the loader's own. So they
 * run after every destructor, whose frees are seen. */
void lifecycle_init(void)
{
    __register_atfork(before_fork, unwind_lock_after_fork, start_child, NULL);
    on_exit(on_normal_exit, NULL);
    __cxa_at_quick_exit(on_quick_exit, NULL);
    atomic_store(&active, true);
}

PROF_EXPORT void _exit(int status)
{
    lifecycle_exit(status);
    NEXT(_exit)(status);
    __builtin_unreachable();
}

PROF_EXPORT void _Exit(int status)
{
    _exit(status);
}

PROF_EXPORT void quick_exit(int status)
{
    quick_exit_status = status;
    NEXT(quick_exit)(status);
    __builtin_unreachable();
}
