#include "harmless/witness.h"

static void *work(void *unused)
{
    spin();
    return unused;
}

int main(void)
{
    set_limit(RLIMIT_SIGPENDING, 0);
    join(start_thread(work));
    at_last();
    SAY("warns no-timer");
}
