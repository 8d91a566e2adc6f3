/* Prints the microseconds of CPU time of a child that passes no fork handler. */
#include <stdio.h>

#include "harmless/witness.h"

int main(void)
{
    enum { US_PER_SECOND = 1000000, STATUS = 7 };
    pid_t child = (pid_t)syscall(SYS_fork);
    if (child == 0) {
        while (clock() < CLOCKS_PER_SEC / 20)
            continue;
        _exit(STATUS);
    }
    siginfo_t info;
    CHECK(waitid(P_ALL, 0, &info, WEXITED) == 0);
    CHECK(info.si_pid == child && info.si_status == STATUS);
    CHECK(waitid(P_ALL, 0, &info, WEXITED) == -1 && errno == ECHILD);
    struct rusage usage;
    CHECK(getrusage(RUSAGE_CHILDREN, &usage) == 0);
    printf("%ld\n", (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * US_PER_SECOND +
                        usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}
