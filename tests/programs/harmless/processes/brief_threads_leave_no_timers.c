/* Each lives for less than a tick, and all are counted. */
#include "harmless/witness.h"

enum { THREADS = 300 };

static void *leave(void *unused)
{
    return unused;
}

int main(void)
{
    char timers[PAGE_BYTES] = {0};
    for (int i = 0; i < THREADS; i++)
        join(start_thread(leave));
    join(start_thread(witness_thread));
    int fd = open("/proc/self/timers", O_RDONLY);
    SKIP_UNLESS(fd >= 0, "this kernel does not list timers");
    CHECK(read(fd, timers, sizeof timers - 1) >= 0 && !strstr(timers, "\nID:"));
    SAY("threads 302");
}
