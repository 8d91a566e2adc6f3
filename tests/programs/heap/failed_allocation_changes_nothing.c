/* A call that fails allocates nothing, and leaves the old block with its first owner. */
#include <errno.h>

#include "heap/account.h"

enum { BLOCK_BYTES = 100, BAD_ALIGNMENT = 3 };

static volatile size_t too_large = SIZE_MAX / 2;

FRAME void *stays_live(void)
{
    return LASTING(BLOCK_BYTES, malloc(BLOCK_BYTES));
}

FRAME void *freed_later(void)
{
    return TEMPORARY(BLOCK_BYTES, malloc(BLOCK_BYTES));
}

INLINE void expect_null(void *result)
{
    USE(result);
    CHECK(!result);
}

FRAME void fails(void *block)
{
    expect_null(malloc(too_large));
    expect_null(calloc(too_large, 4));
    expect_null(realloc(block, too_large));
    expect_null(reallocarray(block, too_large, 4));
    void *untouched = block;
    CHECK(posix_memalign(&untouched, BAD_ALIGNMENT, BLOCK_BYTES) == EINVAL);
    account(__func__, 0, 0, 0);
}

int main(void)
{
    fails(stays_live());
    void *block = freed_later();
    fails(block);
    free(block);
}
