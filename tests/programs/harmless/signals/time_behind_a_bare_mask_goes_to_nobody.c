/* The sample that was pending all the while arrives in the function that lifts the mask. */
#include "harmless/witness.h"

FRAME void set_mask(uint64_t mask)
{
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask) == 0);
}

FRAME void lift_mask(void)
{
    set_mask(0);
}

FRAME void spin_behind_mask(void)
{
    set_mask(UINT64_MAX);
    spin();
    spin();
    spin();
    lift_mask();
}

/* The second time, the thread has been busy for long enough to have a perf event. */
int main(void)
{
    spin_behind_mask();
    at_first();
    spin();
    spin_behind_mask();
    at_last();
    SAY("avoids lift_mask");
}
