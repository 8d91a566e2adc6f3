/* Loses as many blocks of 1 KiB as LOSE says. */
#include <string.h>

#include "target.h"

enum { BLOCK_BYTES = 1024, DECIMAL = 10 };

static void *volatile block;

int main(void)
{
    const char *count = getenv("LOSE");
    for (long i = count ? strtol(count, NULL, DECIMAL) : 0; i > 0; i--)
        block = memset(malloc(BLOCK_BYTES), 1, BLOCK_BYTES);
    block = NULL;
    return 0;
}
