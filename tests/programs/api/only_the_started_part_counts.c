/* Prints the CPU microseconds of the part. With an argument, it dies straight after a flush. */
#include <signal.h>

#include "phase.h"

PHASE(before, 100)
PHASE(wanted, 150)
PHASE(after, 100)

int main(int count, char **arguments)
{
    (void)arguments;
    before();
    int64_t used_ns = 0;
    for (int round = 0; round < 2; round++) {
        prof_start();
        used_ns -= thread_cpu_ns();
        wanted();
        used_ns += thread_cpu_ns();
        if (count > 1) {
            prof_flush();
            raise(SIGKILL);
        }
        prof_stop();
        after();
    }
    printf("%ld\n", used_ns / MICROSECOND_NS);
    return 0;
}
