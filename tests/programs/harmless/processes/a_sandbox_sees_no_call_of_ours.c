/* The filter allows only the calls that the program itself goes on to make. */
#include "harmless/parts/sandbox.h"

enum { BLOCKS = 1000, STEPS = 100000000 };

int main(void)
{
    static const int calls[] = {SYS_write,  SYS_exit_group,  SYS_rt_sigprocmask, SYS_rt_sigaction,
                                SYS_execve, SYS_sigaltstack, SYS_wait4,          SYS_brk};
    static void *blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = malloc(i);
    at_first();
    enter_sandbox(calls, LENGTH(calls), false);
    for (size_t i = 0; i < BLOCKS; i++)
        free(realloc(blocks[i], 1));
    for (int step = 0; step < STEPS; step++)
        USE(step);
    block_every_signal();
    CHECK(signal(SIGURG, SIG_IGN) == SIG_DFL);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    CHECK(execl("/no such program", "", NULL) == -1 && wait(NULL) == -1);
    SAY("warns seccomp");
}
