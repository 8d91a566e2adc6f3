/* It has room for one signal, and the handler that runs on it takes a while. */
#include <sys/auxv.h>

#include "harmless/parts/guarded_stack.h"

static void handle(int number)
{
    USE(number);
    spin();
}

int main(void)
{
    stack_t stack = guarded_stack(getauxval(AT_MINSIGSTKSZ) + PAGE_BYTES);
    stack_t seen;
    CHECK(sigaltstack(&stack, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
    at_first();
    raise(SIGUSR1);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &seen) == 0 && seen.ss_sp == stack.ss_sp);
    at_last();
}
