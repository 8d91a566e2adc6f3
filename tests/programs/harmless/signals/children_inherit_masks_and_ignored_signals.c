/* Through each way of starting a program. The child prints what it was given. */
#include <spawn.h>

#include "harmless/witness.h"

static char *command[] = {"/usr/bin/env",      "-i", "grep", "-E", "^Sig(Blk|Ign|Pnd)",
                          "/proc/self/status", NULL};

static void replace(void)
{
    spin();
    execv(command[0], command);
}

int main(void)
{
    const char *line = "exec env -i grep -E '^Sig(Blk|Ign)' /proc/self/status";
    pid_t child;
    signal(SIGURG, SIG_IGN);
    block_every_signal();
    CHECK(run_in_child(replace) == 0);
    CHECK(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0);
    CHECK(status_of(child) == 0);
    CHECK(system(line) == 0);
    CHECK(pclose(popen(line, "w")) == 0);
    at_last();
    replace();
}
