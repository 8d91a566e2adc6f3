/* Prints what a wrapper could disturb: descriptors, signals, limits and the process group. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>

#include "target.h"

enum { DESCRIPTORS_TO_CHECK = 256 };

int main(void)
{
    for (int descriptor = 0; descriptor < DESCRIPTORS_TO_CHECK; descriptor++) {
        if (fcntl(descriptor, F_GETFD) >= 0)
            printf("descriptor %d\n", descriptor);
    }
    sigset_t blocked;
    CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0);
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action;
        CHECK(sigaction(number, NULL, &action) == 0);
        if (action.sa_handler == SIG_IGN)
            printf("ignored %d\n", number);
        if (sigismember(&blocked, number))
            printf("blocked %d\n", number);
    }
    struct rlimit files;
    CHECK(getrlimit(RLIMIT_NOFILE, &files) == 0);
    printf("files %lu\ngroup %d\n", (unsigned long)files.rlim_cur, getpgrp());
    return 0;
}
