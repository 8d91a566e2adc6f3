/* The hook on sigaction. */
#include "base/message.h"
#include "base/peek.h"
#include "hooks/next.h"
#include "hooks/signals.h"

/* For each signal, what the shim has added to its handler's mask. */
static _Atomic uint64_t added_masks[NSIG];
static _Atomic bool guards_stacks;

static bool is_function(sighandler_t handler)
{
    return handler != SIG_DFL && handler != SIG_IGN;
}

/* Setting the default action discards the samples that are on their way to other threads. */
void signal_action_begin(int number, sighandler_t handler)
{
    if (number != cpu_signal() || handler == SIG_DFL || handler == SIG_ERR)
        return;
    signal_give_way(number);
    if (number != cpu_signal() && !signal_mask_is_alone())
        cpu_signal_restore(number);
}

sighandler_t signal_action_end(int number, sighandler_t reported)
{
    if (number == cpu_signal() && !target.is_sandboxed && target_is_caller())
        cpu_signal_renew();
    return cpu_signal_is_handler(reported) ? SIG_DFL : reported;
}

static uint64_t mask_to_add(const struct sigaction *action)
{
    bool needs_guard = atomic_load(&guards_stacks) && is_function(action->sa_handler) &&
                       (action->sa_flags & SA_ONSTACK) && !signal_stack_is_lent();
    return needs_guard ? sys_signal_bit(cpu_signal()) & ~action->sa_mask.__val[0] : 0;
}

static int change_action(int number, const struct sigaction *action, struct sigaction *before)
{
    uint64_t was_added = atomic_load(&added_masks[number]);
    uint64_t added = action ? mask_to_add(action) : 0;
    struct sigaction wider;
    if (added) {
        wider = *action;
        wider.sa_mask.__val[0] |= added;
    }
    int result = next.sigaction(number, added ? &wider : action, before);
    if (result == 0 && before)
        before->sa_mask.__val[0] &= ~was_added;
    if (result == 0 && action && added != was_added && target_is_caller())
        atomic_store(&added_masks[number], added);
    return result;
}

void signal_action_follow_move(void)
{
    int saved_errno = errno;
    for (int number = 1; number < NSIG && atomic_load(&guards_stacks); number++) {
        struct sigaction action;
        if (change_action(number, NULL, &action) == 0 &&
            mask_to_add(&action) != atomic_load(&added_masks[number]))
            change_action(number, &action, NULL);
    }
    errno = saved_errno;
}

void signal_action_guard_stacks(void)
{
    if (!cpu_signal() || target.is_sandboxed || atomic_exchange(&guards_stacks, true))
        return;
    message_debug("a signal stack is small, so handlers that run on one are not sampled");
    signal_action_follow_move();
}

void signal_action_hand_over(void)
{
    if (cpu_signal() == CPU_SIGNAL_RESERVED && !target.is_sandboxed &&
        cpu_signal_displaced(CPU_SIGNAL_RESERVED)->handler == SIG_IGN)
        cpu_signal_restore(CPU_SIGNAL_RESERVED);
}

void signal_action_take_back(void)
{
    signal_action_end(CPU_SIGNAL_RESERVED, SIG_DFL);
}

PROF_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (!cpu_signal() || number < 1 || number >= NSIG || number == CPU_SIGNAL_RESERVED)
        return NEXT(sigaction)(number, action, before);
    if (action)
        signal_action_begin(number, action->sa_handler);
    if (action && is_function(action->sa_handler))
        signal_stack_expect_handler(action->sa_flags);
    int result = change_action(number, action, before);
    if (result == 0 && before && cpu_signal_is_handler(before->sa_handler)) {
        const struct kernel_action *own = cpu_signal_displaced(number);
        *before = (struct sigaction){.sa_handler = own->handler,
                                     .sa_flags = (int)own->flags,
                                     .sa_restorer = own->restorer,
                                     .sa_mask = {{own->mask}}};
    }
    if (action)
        signal_action_end(number, SIG_DFL);
    return result;
}

PROF_EXPORT int __sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    return sigaction(number, action, before);
}

/* A sample would kill a process that reset the last resort, so that change is only noted. */
long signal_action_system_call(const long arguments[SYS_ARGUMENTS])
{
    int number = (int)arguments[0];
    struct kernel_action *before = (struct kernel_action *)arguments[2];
    struct kernel_action asked = {0};
    bool changes_ours = number == cpu_signal() && !target.is_sandboxed && target_is_caller() &&
                        peek(&asked, (uintptr_t)arguments[1], sizeof asked);
    bool only_notes = changes_ours && number == CPU_SIGNAL_RESERVED;
    if (changes_ours)
        signal_action_begin(number, asked.handler);
    long result = NEXT(syscall)(SYS_rt_sigaction, arguments[0], only_notes ? 0 : arguments[1],
                                before, arguments[3]);
    if (result == 0 && before && cpu_signal_is_handler(before->handler))
        *before = *cpu_signal_displaced(number);
    if (result == 0 && only_notes)
        *cpu_signal_displaced(number) = asked;
    if (changes_ours)
        signal_action_end(number, SIG_DFL);
    return result;
}
