/* Frees 2 MB of small blocks, and then keeps a twentieth as much. */
#include "heap/account.h"

enum { PASSING_BLOCKS = 20000, PASSING_BYTES = 100, KEPT_BLOCKS = 10, KEPT_BYTES = 10000 };

FRAME void kept(void)
{
    for (int block = 0; block < KEPT_BLOCKS; block++)
        LASTING(KEPT_BYTES, malloc(KEPT_BYTES));
}

int main(void)
{
    for (int block = 0; block < PASSING_BLOCKS; block++)
        free(checked(malloc(PASSING_BYTES)));
    kept();
}
