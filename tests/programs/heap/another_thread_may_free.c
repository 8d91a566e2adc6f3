/* Blocks that outlive the thread that allocated them, and are freed by another. */
#include "heap/account.h"

enum { BLOCKS = 300 };

static void *handed_over[BLOCKS];

FRAME void *produce(void *unused)
{
    for (size_t index = 0; index < BLOCKS; index++) {
        handed_over[index] = TEMPORARY(index + 1, malloc(index + 1));
        LASTING(index + 2, malloc(index + 2));
    }
    return unused;
}

int main(void)
{
    pthread_t producer;
    CHECK(pthread_create(&producer, NULL, produce, NULL) == 0);
    CHECK(pthread_join(producer, NULL) == 0);
    for (size_t index = 0; index < BLOCKS; index++)
        free(handed_over[index]);
}
