/* No hook sees the reset. Sampling takes up again by itself. */
#include "harmless/witness.h"

static void reset_inline(long number)
{
    static const uint64_t default_action[4];
    register long mask_bytes __asm__("r10") = sizeof(uint64_t);
    long result = SYS_rt_sigaction;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(number), "S"(default_action), "d"(0), "r"(mask_bytes)
                     : "rcx", "r11", "memory");
}

static void reset_and_work(void)
{
    block_every_signal();
    for (int number = 1; number < NSIG; number++)
        reset_inline(number);
    burn(300 * MILLISECOND_NS);
    in_child();
}

static void *block_and_fork(void *unused)
{
    block_every_signal();
    CHECK(run_in_child(reset_and_work) == 0);
    return unused;
}

int main(void)
{
    join(start_thread(block_and_fork));
}
