/* A thread's stack ends at its own entry, not at main. */
#include <pthread.h>

#include "stacks/leaf.h"

FRAME void *run_thread(void *unused)
{
    leaf();
    return unused;
}

int main(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_thread, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}
