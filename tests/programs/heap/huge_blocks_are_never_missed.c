/* Blocks of the least size that is recorded at any mean. Untouched, they cost no memory. */
#include "heap/account.h"

enum { BLOCK_BYTES = 64 << 20, BLOCKS = 21, KEPT_BLOCKS = 3 };

FRAME void huge_blocks(void)
{
    for (int index = 0; index < BLOCKS; index++) {
        void *block = checked(malloc(BLOCK_BYTES));
        if (index >= KEPT_BLOCKS)
            free(block);
    }
    account(__func__, BLOCK_BYTES, BLOCKS, KEPT_BLOCKS);
}

int main(void)
{
    huge_blocks();
}
