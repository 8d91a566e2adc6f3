/* The smallest thread, and a fiber of one page. */
#include <ucontext.h>

#include "harmless/parts/guarded_stack.h"

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_create(&thread, &attributes, witness_thread, NULL) == 0);
    join(thread);

    ucontext_t home;
    ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = guarded_stack(PAGE_BYTES);
    fiber.uc_link = &home;
    makecontext(&fiber, at_last, 0);
    CHECK(swapcontext(&home, &fiber) == 0);
}
