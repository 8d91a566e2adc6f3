/* Runs and allocates at a steady rate, and leaks nothing. It ends as its argument says: by `exit`,
 * by `kill`, or by a `raw` system call. */
#include "target.h"

#include <signal.h>
#include <sys/syscall.h>

enum { ROUNDS = 100, ROUND_MS = 10, BLOCK_BYTES = 1000 };

FRAME void work(void)
{
    burn(ROUND_MS * MILLISECOND_NS);
    void *block = malloc(BLOCK_BYTES);
    USE(block);
    free(block);
}

int main(int count, char **arguments)
{
    CHECK(count == 2);
    for (int i = 0; i < ROUNDS; i++)
        work();
    if (*arguments[1] == 'k')
        raise(SIGKILL);
    if (*arguments[1] == 'r')
        __asm__ volatile("syscall" : : "a"(SYS_exit_group), "D"(0));
    return 0;
}
