/* For AddressSanitizer: sound with no argument, and writes past a block with one. */
#include "target.h"

#include <pthread.h>
#include <string.h>

enum { BLOCK_BYTES = 100 };

static void *work(void *extra_bytes)
{
    char *block = malloc(BLOCK_BYTES);
    CHECK(block);
    memset(block, 1, BLOCK_BYTES + *(size_t *)extra_bytes);
    USE(block);
    return block;
}

int main(int argc, char **argv)
{
    (void)argv;
    size_t extra_bytes = argc - 1;
    pthread_t thread;
    void *block;
    CHECK(pthread_create(&thread, NULL, work, &extra_bytes) == 0);
    CHECK(pthread_join(thread, &block) == 0);
    free(block);
    puts("sound");
    return 0;
}
