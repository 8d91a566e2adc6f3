/* daemon() ends the parent by a call that no hook sees. The daemon then forks again. */
#include "harmless/witness.h"

int main(void)
{
    at_first();
    CHECK(daemon(0, 1) == 0);
    if (fork() != 0)
        _exit(0);
    closefrom(STDERR_FILENO + 1);
    in_child();
}
