/* The heap is highest for an instant between two flushes. */
#include "target.h"

FRAME void *before(void)
{
    return malloc(3000000);
}

FRAME void *during(void)
{
    return malloc(5000000);
}

FRAME void *throughout(void)
{
    return malloc(1000);
}

FRAME void *after(void)
{
    return malloc(4000000);
}

int main(void)
{
    USE(throughout());
    free(before());
    free(during());
    USE(after());
    return 0;
}
