/* A thread's stack stays mapped after it is joined, with its last pointers in it. */
#include <pthread.h>

#include "node.h"

FRAME void *lose(void *unused)
{
    struct node *volatile node = node_new(24, node_new(500, NULL));
    USE(node);
    return unused;
}

int main(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, lose, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return 0;
}
