#include "stream/doorbell.h"

#include <signal.h>
#include <sys/signalfd.h>

#include "base/clock.h"
#include "base/sys.h"
#include "base/target.h"
#include "stream/helper_thread.h"
#include "stream/outputs.h"
#include "stream/session.h"

enum {
    /* glibc reserves this signal and sends it only to threads that it knows, so reading it from a
     * signalfd takes nothing that was meant for the target. */
    WAKE_SIGNAL = __SIGRTMIN + 1,

    MAX_NAP_US = 50 * US_PER_MS /* While sampling, sockets are seen to about this often. */
};

static _Atomic uint32_t count;
static _Atomic bool is_polling;
static int wake_fd;
static uint64_t served_us;

void doorbell_ring(void)
{
    atomic_fetch_add(&count, 1);
    if (atomic_load(&is_polling))
        sys(SYS_tgkill, target.pid, helper_thread_id(), WAKE_SIGNAL);
    sys_futex_wake(&count);
}

void doorbell_after_fork(void)
{
    atomic_store(&is_polling, false);
}

void doorbell_open(void)
{
    wake_fd = -1;
}

uint32_t doorbell_count(void)
{
    return atomic_load(&count);
}

static void nap(uint32_t rung, uint64_t now_us, uint64_t timeout_us)
{
    sys_futex_wait(&count, rung, timeout_us);
    if (now_us + timeout_us >= served_us + MAX_NAP_US / 2) {
        served_us = now_us + timeout_us;
        outputs_serve(-1, 0);
    }
}

static bool open_wake_fd(void)
{
    uint64_t wake_set = sys_signal_bit(WAKE_SIGNAL);
    if (wake_fd < 0)
        wake_fd = (int)sys(SYS_signalfd4, -1, &wake_set, sizeof wake_set, SFD_NONBLOCK);
    return wake_fd >= 0;
}

static void poll_with_sockets(uint32_t rung, uint64_t timeout_us)
{
    struct signalfd_siginfo signal;
    atomic_store(&is_polling, true);
    outputs_serve(wake_fd, doorbell_count() == rung ? timeout_us : 0);
    atomic_store(&is_polling, false);
    while (sys(SYS_read, wake_fd, &signal, sizeof signal) > 0)
        continue;
}

/* A signalfd that is being polled wakes its thread for every signal in the process, samples too.
 * So it is polled only in standby, where it lets the helper sleep until it is needed. */
void doorbell_wait(uint32_t rung, uint64_t deadline_us)
{
    uint64_t now_us = clock_now_us();
    uint64_t timeout_us =
        deadline_us == SYS_FOREVER ? SYS_FOREVER : deadline_us - LESSER(deadline_us, now_us);
    if (!session_is_sampling() && open_wake_fd())
        poll_with_sockets(rung, timeout_us);
    else
        nap(rung, now_us, LESSER(timeout_us, MAX_NAP_US));
}

void doorbell_wait_only(uint32_t rung)
{
    sys_futex_wait(&count, rung, SYS_FOREVER);
}
