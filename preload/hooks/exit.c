#include "hooks/exit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/sys.h"
#include "hooks/allocation.h"
#include "hooks/lifecycle.h"
#include "hooks/next.h"
#include "sample/heap_stack.h"
#include "scan/layout.h"
#include "stream/helper.h"
#include "stream/leak_hunt.h"
#include "unwind/frame.h"

/* at_quick_exit is this with the caller's library, whose handlers libc drops too early. */
int __cxa_at_quick_exit(void (*handler)(void), void *library);

/* Where this thread asked to exit. The scan must not take what lies below for live frames: a
 * pointer that an earlier call left there would hide a leak. */
static _Thread_local struct {
    uintptr_t sp;
    uint64_t registers[KEPT_REGISTERS];
} asked;

static int quick_exit_status;

#define NOTE_WHERE_ASKED() (asked.sp = registers_save_kept(asked.registers))

/* Then nothing but libc lies between the entry point and the exit. */
static bool main_has_returned(struct call_site site)
{
    struct thread *thread = leak_hunt_may_scan_at_exit() ? allocation_enter() : NULL;
    const struct trace *trace = thread ? heap_stack_trace(thread, &site) : NULL;
    bool has_returned = trace && !trace->cut;
    for (uint32_t i = 0; has_returned && i + 1 < trace->depth; i++)
        has_returned = range_holds(layout.libc, frame_address(trace->frames[i]));
    allocation_leave(thread);
    return has_returned;
}

void exit_now(int status)
{
    if (!lifecycle_is_active())
        return;
    int saved_errno = errno;
    struct scan_exit where = {.tid = (int)sys(SYS_gettid)};
    const struct thread *thread = current_thread;
    if (!asked.sp)
        NOTE_WHERE_ASKED();
    memcpy(where.registers, asked.registers, sizeof where.registers);
    if (thread && asked.sp > thread->stack.start && asked.sp <= thread->stack.end)
        where.dead_frames = (struct address_range){thread->stack.start, asked.sp};
    uintptr_t signal_stack = thread ? (uintptr_t)thread->signal_stack : 0;
    if (asked.sp - signal_stack < THREAD_SIGNAL_STACK_BYTES)
        where.stray_frames =
            (struct address_range){asked.sp, signal_stack + THREAD_SIGNAL_STACK_BYTES};
    message_debug("ending the stream: exit with status %d", status);
    helper_finish(WIRE_END_EXIT, status, &where);
    errno = saved_errno;
}

void exit_called_off(void)
{
    asked.sp = 0;
    helper_resume();
}

/* libc's own calls of exit pass no hook: the one after main, and those of error() and err(). */
static void on_normal_exit(int status, void *unused)
{
    (void)unused;
    if (!asked.sp && lifecycle_is_active() && main_has_returned(CALL_SITE()))
        asked.sp = current_thread->stack.end;
    exit_now(status);
}

static void on_quick_exit(void)
{
    exit_now(quick_exit_status);
}

/* Handlers run last registered first, and these are registered before the loader's own. So they
 * run after every destructor, whose frees are seen. */
void exit_init(void)
{
    on_exit(on_normal_exit, NULL);
    __cxa_at_quick_exit(on_quick_exit, NULL);
}

PROF_EXPORT void exit(int status)
{
    NOTE_WHERE_ASKED();
    NEXT(exit)(status);
    __builtin_unreachable();
}

/* A child that shares our memory must touch no thread-local variable. After vfork they are its
 * parent's, and Chromium's sandbox makes a child that has none. */
PROF_EXPORT void _exit(int status)
{
    if (lifecycle_is_active()) {
        NOTE_WHERE_ASKED();
        exit_now(status);
    }
    NEXT(_exit)(status);
    __builtin_unreachable();
}

PROF_EXPORT void _Exit(int status)
{
    _exit(status);
}

PROF_EXPORT void quick_exit(int status)
{
    NOTE_WHERE_ASKED();
    quick_exit_status = status;
    NEXT(quick_exit)(status);
    __builtin_unreachable();
}
