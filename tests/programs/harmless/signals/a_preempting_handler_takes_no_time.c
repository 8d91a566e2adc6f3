/* As Go's does, the SIGURG handler sends the thread to a stub, which uses no time. */
#include <ucontext.h>

#include "harmless/witness.h"

void stub(void);
greg_t resume_address;

__asm__(".text\n"
        ".type stub, @function\n"
        "stub: jmp *resume_address(%rip)\n"
        ".size stub, . - stub\n");

static void preempt(int number, siginfo_t *info, void *context)
{
    greg_t *pc = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    USE(number);
    USE(info);
    spin();
    resume_address = *pc;
    *pc = (greg_t)stub;
}

int main(void)
{
    sigaction(SIGURG, &(struct sigaction){.sa_sigaction = preempt, .sa_flags = SA_SIGINFO}, NULL);
    raise(SIGURG);
    at_last();
    SAY("avoids stub");
}
