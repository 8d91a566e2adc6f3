/* Each block is allocated from a stack of its own, so no sum has more than one sample. */
#include "heap/account.h"
#include "heap/paths.h"

enum { BLOCKS = 20000, DEPTH = 16, BLOCK_BYTES = 4096 };

FRAME void once(void)
{
    LASTING(BLOCK_BYTES, malloc(BLOCK_BYTES));
}

int main(void)
{
    for (uint32_t path = 0; path < BLOCKS; path++)
        follow_path(path, DEPTH, once);
}
