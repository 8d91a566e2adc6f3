/* Very short sleeps, with the shim's thread held on another core. There it does not keep this
 * thread from waking, so many sleeps end while they are being looked at. */
#include <dirent.h>
#include <sched.h>

#include "wall/stopwatch.h"

enum { ROUNDS = 5000, DECIMAL = 10 };

FRAME void short_sleep(int64_t duration_ns)
{
    doze(duration_ns);
}

static void part_from_other_threads(void)
{
    cpu_set_t here;
    cpu_set_t elsewhere;
    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    CHECK(sched_getaffinity(0, sizeof elsewhere, &elsewhere) == 0);
    if (CPU_COUNT(&elsewhere) > 1)
        CPU_XOR(&elsewhere, &elsewhere, &here);
    DIR *threads = opendir("/proc/self/task");
    CHECK(threads);
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, DECIMAL);
        if (tid)
            CHECK(sched_setaffinity(tid, sizeof here, tid == gettid() ? &here : &elsewhere) == 0);
    }
    closedir(threads);
}

int main(void)
{
    struct stopwatch whole = stopwatch_read();
    part_from_other_threads();
    for (int round = 0; round < ROUNDS; round++) {
        burn(around(100 * MICROSECOND_NS));
        MEASURE_WALL(short_sleep, around(20 * MICROSECOND_NS));
    }
    stopwatch_report(__func__, whole);
}
