/* A thread is cancelled while it holds 700 bytes. */
#include <pthread.h>

#include "node.h"

FRAME void *hold(void *unused)
{
    void *held = node_new(700, NULL);
    pause();
    free(held);
    return unused;
}

int main(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, hold, NULL) == 0);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
    return 0;
}
