/* The shim's signal handler, where every CPU sample starts, and the hook on sigaction. */
#include "base/message.h"
#include "hooks/detour.h"
#include "hooks/next.h"
#include "hooks/signals.h"
#include "sample/cpu_event.h"
#include "unwind/module.h"

enum { ACTION_COPIES = 4 };

struct kernel_action {
    sighandler_t handler;
    uint64_t flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* A handler may read one copy while another thread writes the next. */
static struct sigaction target_actions[ACTION_COPIES];
static _Atomic unsigned last_written;
static _Atomic unsigned current;

static bool installed;
static _Atomic bool forwards_all;

/* The signals to whose handlers' masks the shim added its own. */
static _Atomic uint64_t widened;
static _Atomic bool guards_stacks;

static const struct sigaction *target_action(void)
{
    return &target_actions[atomic_load(&current)];
}

static bool is_function(sighandler_t handler)
{
    return handler != SIG_DFL && handler != SIG_IGN;
}

static void keep_action(const struct sigaction *action)
{
    if (is_function(action->sa_handler))
        cpu_event_forbid();
    unsigned copy = (atomic_fetch_add(&last_written, 1) + 1) % ACTION_COPIES;
    target_actions[copy] = *action;
    atomic_store(&current, copy);
}

static uint64_t kernel_mask(const sigset_t *set)
{
    return set->__val[0];
}

static void call_target_handler(int number, siginfo_t *info, ucontext_t *context)
{
    const struct sigaction *action = target_action();
    void (*handler)(int, siginfo_t *, void *) = action->sa_sigaction;
    uint64_t mask = kernel_mask(&context->uc_sigmask) | kernel_mask(&action->sa_mask);
    if (!is_function(action->sa_handler))
        return;
    if (!(action->sa_flags & SA_NODEFER))
        mask |= sys_signal_bit(number);
    if (action->sa_flags & SA_RESETHAND) {
        static const struct sigaction default_action;
        keep_action(&default_action);
    }
    sys_restore_mask(mask);
    handler(number, info, context);
}

static void handle_signal(int number, siginfo_t *info, void *context)
{
    bool ours = cpu_signal_is_ours(info);
    if (ours) {
        detour_take_sample(info, context);
        ours = !signal_pending_recover(info);
    } else {
        signal_pending_note_arrival(info);
    }
    if (!ours)
        cpu_event_forbid();
    if (atomic_load(&forwards_all) || (!ours && !signal_mask_hold(info, context))) {
        struct detour_place from = detour_place_of(context);
        call_target_handler(number, info, context);
        detour_note(from, context);
    }
}

/* Samples interrupt no system call, so whether calls restart is the target's to choose. */
static int install_handler(struct sigaction *before)
{
    bool interrupts =
        is_function(target_action()->sa_handler) && !(target_action()->sa_flags & SA_RESTART);
    struct sigaction ours = {.sa_sigaction = handle_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | (interrupts ? 0 : SA_RESTART)};
    /* By hand, to take in the two that libc reserves: a thread must not be cancelled in here. */
    memset(&ours.sa_mask, UINT8_MAX, sizeof ours.sa_mask);
    return next.sigaction(CPU_SIGNAL, &ours, before);
}

void signal_action_init(void)
{
    installed = install_handler(&target_actions[0]) == 0;
}

bool signal_action_is_ours(void)
{
    return installed;
}

bool signal_action_target_handles(void)
{
    return is_function(target_action()->sa_handler);
}

void signal_action_hand_over(void)
{
    struct sigaction now;
    if (installed && target_action()->sa_handler == SIG_IGN &&
        next.sigaction(CPU_SIGNAL, NULL, &now) == 0 && now.sa_sigaction == handle_signal)
        next.sigaction(CPU_SIGNAL, target_action(), NULL);
}

void signal_action_take_back(void)
{
    if (installed && target_action()->sa_handler == SIG_IGN && target_is_caller())
        install_handler(NULL);
}

/* Go preempts with this signal, and waits for ever for one that merged with a pending sample. It
 * ignores those that it did not ask for, so it gets them all. */
static void check_for_go(void *unused)
{
    const struct module *module = module_at((uintptr_t)target_action()->sa_handler, MODULE_IN_USE);
    (void)unused;
    atomic_store(&forwards_all, module && module->is_go);
}

static int change_own_signal(const struct sigaction *action, struct sigaction *before)
{
    struct sigaction was = *target_action();
    if (action && !target_is_caller()) {
        next.sigaction(CPU_SIGNAL, action, NULL);
    } else if (action) {
        keep_action(action);
        if (!target.is_sandboxed) {
            unwind_lock_run(UNWIND_IN_HOOK, check_for_go, NULL);
            message_debug("the program set its own action for SIGURG; it gets %s",
                          atomic_load(&forwards_all) ? "samples too, as Go must" : "no samples");
        }
        install_handler(NULL);
    }
    if (before)
        *before = was;
    return 0;
}

static bool needs_wider_mask(const struct sigaction *action)
{
    return atomic_load(&guards_stacks) && is_function(action->sa_handler) &&
           (action->sa_flags & SA_ONSTACK) && !sigismember(&action->sa_mask, CPU_SIGNAL);
}

static int change_other_signal(int number, const struct sigaction *action, struct sigaction *before)
{
    uint64_t bit = sys_signal_bit(number);
    bool was_widened = atomic_load(&widened) & bit;
    bool widens = action && needs_wider_mask(action);
    struct sigaction wider;
    if (widens) {
        wider = *action;
        sigaddset(&wider.sa_mask, CPU_SIGNAL);
    }
    int result = next.sigaction(number, widens ? &wider : action, before);
    if (result == 0 && before && was_widened)
        sigdelset(&before->sa_mask, CPU_SIGNAL);
    if (result == 0 && action && widens != was_widened && target_is_caller())
        atomic_fetch_xor(&widened, bit);
    return result;
}

void signal_action_guard_stacks(void)
{
    if (!installed || target.is_sandboxed || atomic_exchange(&guards_stacks, true))
        return;
    message_debug("a signal stack is small, so handlers that run on one are not sampled");
    int saved_errno = errno;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (number != CPU_SIGNAL && next.sigaction(number, NULL, &action) == 0 &&
            needs_wider_mask(&action))
            change_other_signal(number, &action, NULL);
    }
    errno = saved_errno;
}

PROF_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (!installed || number < 1 || number >= NSIG)
        return NEXT(sigaction)(number, action, before);
    if (number == CPU_SIGNAL)
        return change_own_signal(action, before);
    return change_other_signal(number, action, before);
}

PROF_EXPORT int __sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    return sigaction(number, action, before);
}

bool signal_action_serve_system_call(const long arguments[SYS_ARGUMENTS])
{
    const struct kernel_action *asked = (const struct kernel_action *)arguments[1];
    struct kernel_action *before = (struct kernel_action *)arguments[2];
    struct sigaction action = {0};
    struct sigaction was;
    if (!installed || (int)arguments[0] != CPU_SIGNAL || arguments[3] != sizeof asked->mask)
        return false;
    if (asked)
        action = (struct sigaction){.sa_handler = asked->handler,
                                    .sa_flags = (int)asked->flags,
                                    .sa_restorer = asked->restorer,
                                    .sa_mask = {{asked->mask}}};
    change_own_signal(asked ? &action : NULL, &was);
    if (before)
        *before = (struct kernel_action){was.sa_handler, (unsigned)was.sa_flags, was.sa_restorer,
                                         kernel_mask(&was.sa_mask)};
    return true;
}
