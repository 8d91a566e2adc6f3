/* Starts idle threads and allocates blocks, prints "ready", and holds them all for a time.
 * usage: holds THREADS BLOCKS SECONDS */
#include <pthread.h>

#include "target.h"

enum { ARGUMENT_COUNT = 4, BLOCK_BYTES = 56, DECIMAL = 10 };

static void **volatile newest;

FRAME void *idle(void *nothing)
{
    pause();
    return nothing;
}

int main(int count, char **arguments)
{
    CHECK(count == ARGUMENT_COUNT);
    for (long left = strtol(arguments[1], NULL, DECIMAL); left > 0; left--) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, idle, NULL) == 0);
    }
    for (long left = strtol(arguments[2], NULL, DECIMAL); left > 0; left--) {
        void **block = malloc(BLOCK_BYTES);
        CHECK(block);
        *block = (void *)newest;
        newest = block;
    }
    dprintf(STDOUT_FILENO, "ready\n");
    sleep((unsigned)strtoul(arguments[3], NULL, DECIMAL));
    return 0;
}
