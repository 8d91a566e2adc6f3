/* The next chunk's header lies inside blocks of some sizes, and glibc points at it. */
#include "node.h"

FRAME void lose(size_t size_bytes)
{
    USE(calloc(1, size_bytes));
    void *neighbour = calloc(1, 5000);
    USE(neighbour);
    free(neighbour);
}

int main(int count, char **arguments)
{
    CHECK(count == 2);
    lose(strtoul(arguments[1], NULL, 0));
    return 0;
}
