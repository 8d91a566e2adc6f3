/* The kernel's signal frame lies between the handler and the code that it interrupted.
 * With an argument, the handler runs on a stack of its own. */
#include <signal.h>

#include "stacks/leaf.h"

enum { SIGNAL_STACK_BYTES = 128 * 1024 };

FRAME void handler(int signal_number)
{
    (void)signal_number;
    leaf();
}

FRAME void interrupted(void)
{
    CHECK(raise(SIGUSR1) == 0);
}

int main(int argc, char **argv)
{
    (void)argv;
    static char memory[SIGNAL_STACK_BYTES];
    stack_t stack = {.ss_sp = memory, .ss_size = sizeof memory};
    if (argc > 1)
        CHECK(sigaltstack(&stack, NULL) == 0);
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    interrupted();
    return 0;
}
