/* `grows` allocates as many blocks as the argument says, and `steady` always as many. */
#include "target.h"

enum { BLOCK_BYTES = 1000, STEADY_BLOCKS = 100 };

INLINE void discard(void *block)
{
    USE(block);
    free(block);
}

FRAME void grows(long blocks)
{
    for (long i = 0; i < blocks; i++)
        discard(malloc(BLOCK_BYTES));
}

FRAME void steady(void)
{
    for (long i = 0; i < STEADY_BLOCKS; i++)
        discard(malloc(BLOCK_BYTES));
}

int main(int count, char **arguments)
{
    CHECK(count == 2);
    grows(strtol(arguments[1], NULL, 0));
    steady();
    return 0;
}
