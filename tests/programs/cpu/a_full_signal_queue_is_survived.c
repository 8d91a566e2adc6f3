/* It leaves the sampler only a real-time signal, and little room in the queue for those. When the
 * queue is full, the kernel sends SIGIO in place of a perf event's signal, and that kills. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "target.h"

enum { QUEUE_LENGTH = 300 };

FRAME void work_for(int64_t duration_ns)
{
    for (int64_t steps = steps_in(duration_ns); steps > 0; steps--)
        USE(steps);
}

int main(void)
{
    uint64_t real_time_signals = UINT64_MAX << (__SIGRTMIN - 1);
    signal(SIGURG, SIG_IGN);
    signal(SIGWINCH, SIG_IGN);
    CHECK(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){QUEUE_LENGTH, QUEUE_LENGTH}) == 0);
    work_for(300 * MILLISECOND_NS);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &real_time_signals, NULL, sizeof(uint64_t)) == 0);
    work_for(300 * MILLISECOND_NS);
}
