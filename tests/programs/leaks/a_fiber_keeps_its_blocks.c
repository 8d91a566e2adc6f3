/* A suspended fiber, whose stack is a block, keeps another. The main stack loses 77 bytes. */
#include <ucontext.h>

#include "node.h"

enum { STACK_BYTES = 64 << 10 };

static ucontext_t scheduler;
static ucontext_t fiber;

FRAME void hold(void)
{
    void *volatile held = node_new(300, NULL);
    CHECK(swapcontext(&fiber, &scheduler) == 0);
    free(held);
}

int main(void)
{
    CHECK(getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    makecontext(&fiber, hold, 0);
    CHECK(swapcontext(&scheduler, &fiber) == 0);
    USE(node_new(77, NULL));
    return 0;
}
