/* The kernel needs a few KiB of stack to deliver a signal, which a fiber or a nearly full thread
 * may not have. So every thread has a signal stack: the target's if it set one that is large
 * enough, and otherwise the shim's, which the target is not told of. */
#include <sys/auxv.h>

#include "hooks/next.h"
#include "hooks/signals.h"

enum { HANDLER_STACK_BYTES = 2048, USUAL_SIGNAL_FRAME_BYTES = 4096, ROOMY_BYTES = 64 << 10 };

/* What the target believes it has while the shim's stack is in place. */
static _Thread_local stack_t in_name = {.ss_flags = SS_DISABLE};

static long install(const struct thread *thread)
{
    stack_t ours = {.ss_sp = thread->signal_stack, .ss_size = THREAD_SIGNAL_STACK_BYTES};
    return sys(SYS_sigaltstack, &ours, NULL);
}

static bool is_usable(const stack_t *stack)
{
    int saved_errno = errno;
    size_t frame_bytes = getauxval(AT_MINSIGSTKSZ);
    errno = saved_errno;
    return !(stack->ss_flags & SS_DISABLE) &&
           stack->ss_size >=
               (frame_bytes ? frame_bytes : USUAL_SIGNAL_FRAME_BYTES) + HANDLER_STACK_BYTES;
}

void signal_stack_start_thread(struct thread *thread)
{
    stack_t now = {.ss_flags = SS_DISABLE};
    sys(SYS_sigaltstack, NULL, &now);
    thread->targets_signal_stack = (uintptr_t)now.ss_sp;
    if (is_usable(&now) && now.ss_size < ROOMY_BYTES)
        signal_action_guard_stacks();
    if (thread->signal_stack && !is_usable(&now) && install(thread) == 0)
        in_name = now;
}

PROF_EXPORT int sigaltstack(const stack_t *stack, stack_t *before)
{
    struct thread *thread = current_thread;
    stack_t was;
    if (!thread || !thread->signal_stack) {
        signal_action_guard_stacks();
        return NEXT(sigaltstack)(stack, before);
    }
    if (next.sigaltstack(stack, &was) != 0)
        return -1;
    if (was.ss_sp == thread->signal_stack)
        was = in_name;
    if (stack)
        signal_stack_start_thread(thread);
    if (before)
        *before = was;
    return 0;
}
