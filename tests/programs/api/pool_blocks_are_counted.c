/* The pool's first block starts where the block that holds the pool does. */
#include "prof.h"
#include "target.h"

enum { BLOCKS = 100, BLOCK_BYTES = 64, FREED = 30 };

static char *pool;

FRAME void make_pool(void)
{
    pool = malloc((size_t)BLOCKS * BLOCK_BYTES);
}

FRAME void take_from_pool(size_t index)
{
    prof_pool_alloc(pool + index * BLOCK_BYTES, BLOCK_BYTES);
}

int main(void)
{
    make_pool();
    for (size_t i = 0; i < BLOCKS; i++)
        take_from_pool(i);
    for (size_t i = 0; i < FREED; i++)
        prof_pool_free(pool + i * BLOCK_BYTES);
    prof_pool_free(pool);
    prof_pool_free(NULL);
    prof_pool_alloc(NULL, BLOCK_BYTES);
    return 0;
}
