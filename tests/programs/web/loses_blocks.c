/* Drops the only pointer to each of its blocks. */
#include <stdlib.h>

enum { BLOCKS = 200, BLOCK_BYTES = 4096 };

static void *volatile latest;

static void lose(void)
{
    latest = malloc(BLOCK_BYTES);
    latest = NULL;
}

int main(void)
{
    for (int i = 0; i < BLOCKS; i++)
        lose();
    return 0;
}
