/* Chromium's sandbox changes its root from such a child. */
#include <sched.h>
#include <sys/mman.h>

#include "harmless/witness.h"

enum { STATUS = 7, REGION_BYTES = 16 * PAGE_BYTES };

static int leave(void *unused)
{
    (void)unused;
    _exit(STATUS);
}

int main(void)
{
    static _Alignas(PAGE_BYTES) char stack[REGION_BYTES];
    /* Thread-local variables lie below the thread's block, where nothing can be touched. */
    char *below =
        mmap(NULL, 2 * (size_t)REGION_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(below != MAP_FAILED);
    char *block = below + REGION_BYTES;
    CHECK(mprotect(block, REGION_BYTES, PROT_READ | PROT_WRITE) == 0);
    int status =
        status_of(clone(leave, stack + sizeof stack,
                        CLONE_VM | CLONE_VFORK | CLONE_SETTLS | SIGCHLD, NULL, NULL, block));
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == STATUS);
    at_last();
}
