/* Works, says so, and goes on working until it is killed or its parent is gone. */
#include "target.h"

int main(void)
{
    pid_t parent = getppid();
    BURN_UNTIL_SAMPLED(200 * MILLISECOND_NS);
    printf("working %d\n", getpid());
    fflush(stdout);
    while (getppid() == parent) {
        burn(10 * MILLISECOND_NS);
        doze(10 * MILLISECOND_NS);
    }
    return 0;
}
