/* As OCaml's handler for a stack overflow is. With SA_NODEFER there is no mask to restore. */
#include <setjmp.h>
#include <sys/auxv.h>

#include "harmless/parts/guarded_stack.h"

static sigjmp_buf recovery;
static stack_t stack;

static void leave(int number)
{
    stack_t seen;
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == stack.ss_sp);
    CHECK(seen.ss_flags == SS_ONSTACK);
    spin();
    siglongjmp(recovery, number);
}

/* Coroutine libraries rely on this. */
static void check_own_stack(int number)
{
    CHECK((uintptr_t)&number - (uintptr_t)stack.ss_sp < stack.ss_size);
    spin();
}

int main(void)
{
    stack = guarded_stack(getauxval(AT_MINSIGSTKSZ) + PAGE_BYTES);
    CHECK(sigaltstack(&stack, NULL) == 0);
    struct sigaction action = {.sa_handler = leave, .sa_flags = SA_ONSTACK | SA_NODEFER};
    sigaction(SIGUSR1, &action, NULL);
    if (sigsetjmp(recovery, 0) == 0)
        raise(SIGUSR1);
    sigset_t blocked;
    sigemptyset(&blocked);
    CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGURG));
    at_first();

    action = (struct sigaction){.sa_handler = check_own_stack, .sa_flags = SA_ONSTACK};
    sigaction(SIGUSR2, &action, NULL);
    raise(SIGUSR2);
    at_last();
}
