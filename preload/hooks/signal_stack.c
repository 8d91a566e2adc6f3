/* The kernel needs a few KiB of stack to deliver a signal, which a fiber or a nearly full thread
 * may not have. So every thread has a signal stack: the target's if it set one that is large
 * enough, and otherwise the shim's, which the target is not told of. */
#include <sys/auxv.h>

#include "hooks/next.h"
#include "hooks/signals.h"

enum { HANDLER_STACK_BYTES = 2048, USUAL_SIGNAL_FRAME_BYTES = 4096, ROOMY_BYTES = 64 << 10 };

/* What the target believes it has while the shim's stack is in place. */
static _Thread_local stack_t in_name = {.ss_flags = SS_DISABLE};

/* A handler with SA_NODEFER may be left by a jump that restores no mask, as OCaml's is, so nothing
 * can be added to its mask. While every handler for a signal stack is of that kind, the shim's
 * stack stands in for a small one. Other handlers may need their own, as to start a coroutine. */
static _Atomic enum { LENDING_NOT_BEGUN, LENDING, LENDING_OVER } lending;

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

static stack_t current_stack(void)
{
    stack_t now = {.ss_flags = SS_DISABLE};
    sys(SYS_sigaltstack, NULL, &now);
    return now;
}

bool signal_stack_is_lent(void)
{
    return atomic_load(&lending) == LENDING;
}

static void stop_lending(void)
{
    if (atomic_exchange(&lending, LENDING_OVER) != LENDING)
        return;
    signal_action_follow_move();
    const struct thread *thread = current_thread;
    if (thread && is_usable(&in_name) && current_stack().ss_sp == thread->signal_stack)
        sys(SYS_sigaltstack, &in_name, NULL);
}

void signal_stack_start_thread(struct thread *thread)
{
    stack_t now = current_stack();
    thread->targets_signal_stack = (uintptr_t)now.ss_sp;
    bool is_small = is_usable(&now) && now.ss_size < ROOMY_BYTES;
    bool wants_ours = !is_usable(&now) || (is_small && signal_stack_is_lent() && !now.ss_flags);
    if (thread->signal_stack && wants_ours && install(thread) == 0)
        in_name = now;
    else if (is_small && signal_stack_is_lent())
        stop_lending();
    if (is_small)
        signal_action_guard_stacks();
}

/* No thread can change another's stack, so only a lone one can begin to lend. */
void signal_stack_expect_handler(int flags)
{
    struct thread *thread = current_thread;
    if (!(flags & SA_ONSTACK) || target.is_sandboxed)
        return;
    if (!(flags & SA_NODEFER)) {
        if (atomic_load(&lending) != LENDING_OVER && target_is_caller())
            stop_lending();
    } else if (atomic_load(&lending) == LENDING_NOT_BEGUN && thread && thread->signal_stack &&
               signal_mask_is_alone() && target_is_caller()) {
        atomic_store(&lending, LENDING);
        if (current_stack().ss_sp != thread->signal_stack)
            signal_stack_start_thread(thread);
    }
}

PROF_EXPORT int sigaltstack(const stack_t *stack, stack_t *before)
{
    struct thread *thread = current_thread;
    stack_t was;
    if (!thread || !thread->signal_stack) {
        if (stack && signal_stack_is_lent())
            stop_lending();
        signal_action_guard_stacks();
        return NEXT(sigaltstack)(stack, before);
    }
    if (next.sigaltstack(stack, &was) != 0)
        return -1;
    if (was.ss_sp == thread->signal_stack) {
        int in_use = is_usable(&in_name) ? was.ss_flags & SS_ONSTACK : 0;
        was = in_name;
        was.ss_flags |= in_use;
    }
    if (stack)
        signal_stack_start_thread(thread);
    if (before)
        *before = was;
    return 0;
}
