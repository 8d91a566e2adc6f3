/* Waves of threads, each wave smaller, lose 500 bytes apiece. libc keeps their stacks. */
#include <pthread.h>

#include "node.h"

enum { WIDEST = 12, STACK_BYTES = 64 << 10 };

static _Thread_local void *volatile last_block;

FRAME void *lose(void *barrier)
{
    void *volatile on_stack = last_block = node_new(500, NULL);
    pthread_barrier_wait(barrier);
    return on_stack ? NULL : barrier;
}

int main(void)
{
    for (unsigned width = WIDEST; width > 0; width--) {
        pthread_t threads[WIDEST];
        pthread_attr_t attributes;
        pthread_barrier_t barrier;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, (size_t)(WIDEST + 1 - width) * STACK_BYTES);
        pthread_barrier_init(&barrier, NULL, width);
        for (unsigned i = 0; i < width; i++)
            CHECK(pthread_create(&threads[i], &attributes, lose, &barrier) == 0);
        for (unsigned i = 0; i < width; i++)
            CHECK(pthread_join(threads[i], NULL) == 0);
    }
    return 0;
}
