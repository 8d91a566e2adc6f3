/* Allocates 1,000 bytes in `work`. Given "fork", a child does, after both have become nobody. Given
 * "system" and a command, it becomes nobody and runs that. Given "wait", it then stays for ever.
 */
#include <grp.h>
#include <string.h>
#include <sys/wait.h>

#include "target.h"

enum { NOBODY = 65534, WORK_BYTES = 1000 };

FRAME void work(void)
{
    USE(malloc(WORK_BYTES));
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    if (strcmp(mode, "fork") == 0 || strcmp(mode, "system") == 0)
        CHECK(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    if (strcmp(mode, "system") == 0)
        return system(arguments[2]) != 0;
    if (strcmp(mode, "fork") == 0 && fork() != 0)
        return wait(NULL) < 0;
    work();
    if (strcmp(mode, "wait") == 0)
        pause();
}
