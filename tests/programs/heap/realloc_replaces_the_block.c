/* A realloc counts as a free and a new allocation, whether or not the block moves. */
#include "heap/account.h"

enum { SMALL_BYTES = 100, LARGE_BYTES = 1024 * 1024 };

FRAME void *first_owner(size_t size)
{
    return TEMPORARY(size, malloc(size));
}

FRAME void from_null(void *null)
{
    LASTING(SMALL_BYTES, realloc(null, SMALL_BYTES));
}

FRAME void grown(void *block)
{
    LASTING(LARGE_BYTES, realloc(block, LARGE_BYTES));
}

FRAME void shrunk(void *block)
{
    LASTING(SMALL_BYTES, realloc(block, SMALL_BYTES));
}

FRAME void unchanged(void *block)
{
    LASTING(SMALL_BYTES, realloc(block, SMALL_BYTES));
}

FRAME void grown_as_array(void *block)
{
    LASTING(3 * SMALL_BYTES, reallocarray(block, 3, SMALL_BYTES));
}

FRAME void freed_by_size_zero(void *block)
{
    void *result = realloc(block, 0);
    USE(result);
    CHECK(!result);
    account(__func__, 0, 0, 0);
}

int main(void)
{
    from_null(NULL);
    grown(first_owner(SMALL_BYTES));
    shrunk(first_owner(LARGE_BYTES));
    unchanged(first_owner(SMALL_BYTES));
    grown_as_array(first_owner(SMALL_BYTES));
    freed_by_size_zero(first_owner(SMALL_BYTES));
}
