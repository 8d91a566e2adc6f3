/* The program uses the profiling timer, and the sampler's own signal. */
#include <sys/time.h>

#include "harmless/witness.h"

static volatile sig_atomic_t counts[NSIG];

static void count(int number)
{
    counts[number]++;
}

int main(void)
{
    signal(SIGURG, count);
    signal(SIGPROF, count);
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 1}, NULL) == 0);
    raise(SIGURG);
    at_first();
    while (!counts[SIGPROF])
        continue;
    sigset_t all = block_every_signal();
    raise(SIGURG);
    CHECK(counts[SIGURG] == 1);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    at_last();
    CHECK(counts[SIGURG] == 2 && counts[SIGPROF] == 1);
}
