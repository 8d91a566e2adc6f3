/* Once the program has dropped its privileges, none of its tasks has them. */
#include <glob.h>
#include <grp.h>

#include "harmless/witness.h"

static void check_task(const char *path)
{
    char status[2 * PAGE_BYTES] = {0};
    CHECK(read(open(path, O_RDONLY), status, sizeof status - 1) > 0);
    CHECK(strstr(status, "Uid:\t65534\t65534\t65534\t65534\n"));
    CHECK(strstr(status, "Gid:\t65534\t65534\t65534\t65534\n"));
    CHECK(strstr(status, "CapPrm:\t0000000000000000\n"));
}

int main(void)
{
    glob_t tasks;
    SKIP_UNLESS(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0, "only root can drop privileges");
    CHECK(setuid(NOBODY) == 0);
    CHECK(glob("/proc/self/task/*/status", 0, NULL, &tasks) == 0);
    for (size_t i = 0; i < tasks.gl_pathc; i++)
        check_task(tasks.gl_pathv[i]);
    at_last();
    join(start_thread(witness_thread));
}
