#include "hooks/lifecycle.h"

#include "base/drops.h"
#include "base/message.h"
#include "base/notes.h"
#include "base/sys.h"
#include "hooks/exit.h"
#include "hooks/next.h"
#include "hooks/signals.h"
#include "hooks/threads.h"
#include "sample/children.h"
#include "sample/cpu.h"
#include "sample/heap.h"
#include "sample/heap_thin.h"
#include "sample/mappings.h"
#include "stream/helper.h"
#include "stream/last_thread.h"
#include "stream/session.h"

/* pthread_atfork is this with the caller's library, and libc drops a library's handlers when its
 * destructors run. Other threads can still fork after that. */
int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void),
                      void *library);

static _Atomic bool active;
static _Thread_local volatile bool exits_after_fork;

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
    target.is_sandboxed = true;
}

static void watch_other_threads(void *unused)
{
    (void)unused;
    last_thread_watch();
}

static void before_thread_exit(void)
{
    if (lifecycle_is_active() && sys(SYS_gettid) == target.pid)
        helper_run(watch_other_threads, NULL);
}

PROF_EXPORT void pthread_exit(void *result)
{
    before_thread_exit();
    NEXT(pthread_exit)(result);
    __builtin_unreachable();
}

PROF_EXPORT void thrd_exit(int result)
{
    before_thread_exit();
    NEXT(thrd_exit)(result);
    __builtin_unreachable();
}

/* The last thread's status is the process's, so the helper must not be the last. */
void lifecycle_exit_thread(int status)
{
    if (!lifecycle_is_active())
        return;
    before_thread_exit();
    threads_end_current();
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        int state = atomic_load(&thread->state);
        if (state == THREAD_STARTING || state == THREAD_RUNNING)
            return;
    }
    helper_finish(WIRE_END_EXIT, status, &(struct scan_exit){.tid = (int)sys(SYS_gettid)});
    helper_stop(false);
}

static void before_fork(void)
{
    if (atomic_load(&active))
        unwind_lock_before_fork();
}

static void resume_parent(void)
{
    unwind_lock_after_fork();
    if (exits_after_fork)
        exit_now(0);
}

static void start_child(void)
{
    int saved_errno = errno;
    exits_after_fork = false;
    unwind_lock_after_fork();
    if (!atomic_load(&active) || !target_begin())
        return;
    message_debug("following a fork of process %d", target.parent_pid);
    helper_after_fork();
    heap_thin_after_fork();
    mappings_after_fork();
    cpu_after_fork();
    children_after_fork();
    drops_reset();
    session_prepare();
    threads_restart();
    helper_start();
    errno = saved_errno;
}

void lifecycle_init(void)
{
    __register_atfork(before_fork, resume_parent, start_child, NULL);
    atomic_store(&active, true);
}

/* It runs no fork handlers. Called from a signal handler, it may find the shim half way through
 * some work, and then the child is left alone. */
PROF_EXPORT pid_t _Fork(void)
{
    if (inside_shim)
        return NEXT(_Fork)();
    before_fork();
    pid_t child = NEXT(_Fork)();
    if (child == 0)
        start_child();
    else
        resume_parent();
    return child;
}

/* The parent leaves by a call of _exit inside libc, which passes no hook. */
PROF_EXPORT int daemon(int keeps_folder, int keeps_descriptors)
{
    exits_after_fork = lifecycle_is_active();
    int result = NEXT(daemon)(keeps_folder, keeps_descriptors);
    if (exits_after_fork)
        exit_called_off();
    exits_after_fork = false;
    return result;
}
