/* A service with four threads asleep, which handles one small request a second. */
#include <pthread.h>

#include "target.h"

enum { SLEEPERS = 4, KEPT_BLOCKS = 64, BLOCK_BYTES = 4096 };

FRAME void *rest(void *unused)
{
    for (;;)
        pause();
    return unused;
}

int main(void)
{
    static void *kept[KEPT_BLOCKS];
    for (int i = 0; i < SLEEPERS; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, rest, NULL) == 0);
    }
    for (size_t turn = 0;; turn = (turn + 1) % KEPT_BLOCKS) {
        free(kept[turn]);
        kept[turn] = malloc(BLOCK_BYTES);
        USE(kept[turn]);
        burn(around(MILLISECOND_NS / 2));
        doze(around(SECOND_NS));
    }
}
