/* Keeps the target's own signals from being lost behind samples.
 * The kernel drops a signal that is sent to a thread for which one of that number is pending. So
 * each send is counted, and a sample that finds one unanswered stands in for it. A signal that is
 * sent to the whole process waits in another queue, which samples never enter. */
#include "base/clock.h"
#include "hooks/signals.h"

/* A sender is in one system call, so only one that has no core or is stopped takes long. */
enum { SENDER_POLL_US = 50, SENDER_PATIENCE_US = US_PER_SECOND };

static bool is_behind(uint32_t count, uint32_t other)
{
    return (int32_t)(count - other) < 0;
}

void signal_pending_begin_send(struct thread_sends *sends, int code, union sigval value)
{
    atomic_store(&sends->code, code);
    atomic_store(&sends->value, value.sival_ptr);
    atomic_fetch_add(&sends->begun, 1);
}

void signal_pending_end_send(struct thread_sends *sends)
{
    atomic_fetch_add(&sends->finished, 1);
}

static bool is_for_thread(const siginfo_t *info)
{
    if (info->si_code != SI_QUEUE || !current_thread)
        return info->si_code == SI_TKILL;
    const struct thread_sends *sends = &current_thread->sends;
    return atomic_load(&sends->code) == SI_QUEUE && info->si_pid == target.pid &&
           info->si_value.sival_ptr == atomic_load(&sends->value);
}

void signal_pending_answer_finished(void)
{
    if (!current_thread)
        return;
    struct thread_sends *sends = &current_thread->sends;
    uint32_t finished = atomic_load(&sends->finished);
    if (is_behind(sends->answered, finished))
        sends->answered = finished;
}

/* The signal may have arrived before its sender has finished. */
void signal_pending_note_arrival(const siginfo_t *info)
{
    if (!current_thread || !is_for_thread(info))
        return;
    struct thread_sends *sends = &current_thread->sends;
    sends->answered += is_behind(sends->answered, atomic_load(&sends->begun));
    signal_pending_answer_finished();
}

static bool has_unanswered(void)
{
    return current_thread && !target.is_sandboxed &&
           is_behind(current_thread->sends.answered, atomic_load(&current_thread->sends.begun));
}

/* Once its sender has finished, a signal is either pending or dropped, and cannot come later. */
static void answer_all(struct thread_sends *sends, siginfo_t *info)
{
    uint64_t deadline_us = clock_now_us() + SENDER_PATIENCE_US;
    sends->answered = atomic_load(&sends->begun);
    while (is_behind(atomic_load(&sends->finished), sends->answered) &&
           clock_now_us() < deadline_us)
        sys_sleep(SENDER_POLL_US);
    *info = (siginfo_t){.si_signo = CPU_SIGNAL, .si_code = atomic_load(&sends->code)};
    info->si_pid = target.pid;
    info->si_uid = (uid_t)sys(SYS_getuid);
    info->si_value.sival_ptr = atomic_load(&sends->value);
}

/* The kernel lets a signal keep its sender only if it is addressed by the caller's own id. */
static void send_again(const siginfo_t *info)
{
    long tid = sys(SYS_gettid);
    if (!is_for_thread(info)) {
        sys(SYS_rt_sigqueueinfo, tid, CPU_SIGNAL, info);
        return;
    }
    /* A perf event outlasts the timer, so even this one can be dropped. */
    if (current_thread) {
        signal_pending_begin_send(&current_thread->sends, info->si_code, info->si_value);
        signal_pending_end_send(&current_thread->sends);
    }
    sys(SYS_rt_tgsigqueueinfo, sys(SYS_getpid), tid, CPU_SIGNAL, info);
}

/* Empties the thread's queue. True if it had, or should have had, a signal of the target's. */
static bool take_all(siginfo_t *info)
{
    static const struct timespec no_wait;
    uint64_t own_bit = sys_signal_bit(CPU_SIGNAL);
    siginfo_t taken = {0};
    bool found = has_unanswered();
    if (found)
        answer_all(&current_thread->sends, info);
    while (sys(SYS_rt_sigtimedwait, &own_bit, &taken, &no_wait, sizeof own_bit) == CPU_SIGNAL) {
        if (cpu_signal_is_ours(&taken))
            continue;
        if (!is_for_thread(&taken)) {
            send_again(&taken);
            break;
        }
        *info = taken;
        found = true;
    }
    return found;
}

bool signal_pending_recover(siginfo_t *info)
{
    return has_unanswered() && take_all(info);
}

void signal_pending_put_back(const siginfo_t *info)
{
    siginfo_t other;
    bool has_other = !target.is_sandboxed && take_all(&other);
    send_again(info);
    if (has_other)
        send_again(&other);
}
