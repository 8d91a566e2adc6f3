/* The shim's signal handler, where every CPU sample starts, and how it gives way to the target. */
#include "base/message.h"
#include "hooks/signals.h"
#include "sample/cpu_event.h"
#include "scan/halt.h"
#include "stream/helper.h"

/* The kernel lets a signal keep its sender only if it is addressed by the caller's own id. */
static void send_again(const siginfo_t *info)
{
    long tid = sys(SYS_gettid);
    if (info->si_code == SI_TKILL)
        sys(SYS_rt_tgsigqueueinfo, sys(SYS_getpid), tid, info->si_signo, info);
    else
        sys(SYS_rt_sigqueueinfo, tid, info->si_signo, info);
}

/* The thread's queue is read before the process's, and only the thread's holds samples. */
static void discard_pending_samples(int number)
{
    static const struct timespec no_wait;
    uint64_t set = sys_signal_bit(number);
    siginfo_t info = {0};
    while (sys(SYS_rt_sigtimedwait, &set, &info, &no_wait, sizeof set) == number) {
        if (!cpu_is_sample(&info)) {
            send_again(&info);
            return;
        }
    }
}

static void close_events(void *unused)
{
    (void)unused;
    cpu_events_close_all();
}

/* With every signal blocked. A child of vfork has no timer, and must change nothing. */
static void move_from(int number)
{
    if (number != cpu_signal() || !target_is_caller())
        return;
    cpu_signal_leave(number, signal_mask_is_alone());
    if (cpu_events_are_open())
        helper_run(close_events, NULL);
    discard_pending_samples(number);
    signal_action_follow_move();
}

void signal_give_way(int number)
{
    if (number != cpu_signal() || number == CPU_SIGNAL_RESERVED || target.is_sandboxed ||
        !target_is_caller())
        return;
    uint64_t mask = sys_block_signals();
    move_from(number);
    sys_restore_mask(signal_mask_follow_move(mask));
}

void signal_take_up(uint64_t signals)
{
    int number = cpu_signal();
    if (!number)
        return;
    cpu_signal_mark_taken(signals);
    if (signals & sys_signal_bit(number))
        signal_give_way(number);
}

/* Alone, the signal would have been ignored, or have stayed pending. */
static void receive_targets_signal(int number, const siginfo_t *info, ucontext_t *context)
{
    uint64_t *mask = &context->uc_sigmask.__val[0];
    if (target.is_sandboxed)
        return;
    cpu_signal_mark_taken(sys_signal_bit(number));
    move_from(number);
    *mask = signal_mask_follow_move(*mask);
    if (*mask & sys_signal_bit(number))
        send_again(info);
    else
        cpu_signal_restore(number);
}

static void receive_libcs_signal(int number, siginfo_t *info, ucontext_t *context)
{
    sighandler_t handler = cpu_signal_displaced(number)->handler;
    if (handler == SIG_DFL) {
        cpu_signal_restore(number);
        send_again(info);
    } else if (handler != SIG_IGN) {
        ((signal_handler *)(void (*)(void))handler)(number, info, context);
    }
}

static void handle_signal(int number, siginfo_t *info, void *context)
{
    if (halt_obey(info, context) || !thread_pointer_is_libcs())
        return;
    if (cpu_is_sample(info))
        cpu_take_sample(info, context);
    else if (number == CPU_SIGNAL_RESERVED)
        receive_libcs_signal(number, info, context);
    else
        receive_targets_signal(number, info, context);
    message_flush();
}

void signal_handler_init(void)
{
    cpu_signal_init(handle_signal);
}
