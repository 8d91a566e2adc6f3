/* A second thread ends the process, while the first holds a block and has lost 600 bytes. */
#include <pthread.h>

#include "node.h"

FRAME void lose(void)
{
    USE(node_new(600, NULL));
}

FRAME void *leave(void *unused)
{
    USE(unused);
    exit(0);
}

int main(void)
{
    pthread_t thread;
    void *held = node_new(300, NULL);
    lose();
    CHECK(pthread_create(&thread, NULL, leave, NULL) == 0 && pthread_join(thread, NULL) == 0);
    free(held);
    return 1;
}
