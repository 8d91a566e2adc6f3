/* As runtimes do, with a signal stack and a jump out of the handler. */
#include <setjmp.h>

#include "harmless/parts/guarded_stack.h"

enum { SIGNAL_STACK_BYTES = 32 << 10, STACK_LIMIT_BYTES = 256 << 10, MAX_SHIFT_BYTES = 40 };

static sigjmp_buf recovery;
static volatile bool goes_on = true;

static void recover(int number)
{
    siglongjmp(recovery, number);
}

/* The overflow comes inside whatever lies deepest in this call. */
FRAME void descend(void)
{
    USE(malloc(1));
    if (goes_on)
        descend();
}

FRAME void overflow(size_t shift_bytes)
{
    char shift[shift_bytes];
    USE(shift);
    if (sigsetjmp(recovery, 1) == 0)
        descend();
}

int main(void)
{
    stack_t stack = guarded_stack(SIGNAL_STACK_BYTES);
    set_limit(RLIMIT_STACK, STACK_LIMIT_BYTES);
    CHECK(sigaltstack(&stack, NULL) == 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover, .sa_flags = SA_ONSTACK}, NULL);
    for (size_t shift = 1; shift < MAX_SHIFT_BYTES; shift += sizeof(void *))
        overflow(shift);
    at_last();
}
